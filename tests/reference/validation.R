# Writes validation.json. From the repository's root: Rscript tests/reference/validation.R
suppressMessages({
  library(rms)
  library(sandwich)
  library(jsonlite)
})

admissions <- read.csv("data/admissions.csv")
formula <- admit ~ gre + gpa + factor(rank)
exact <- glm.control(epsilon = 1e-14, maxit = 100)
area <- function(y, score) unname(somers2(score, y)["C"])

# rms::validate, once with many resamples and once with few, whose counts are kept.
indices <- function(data, resamples) {
  set.seed(1)
  fit <- lrm(admit ~ gre + gpa + rank, transform(data, rank = factor(rank)), x = TRUE, y = TRUE)
  found <- unclass(rms::validate(fit, B = resamples))[, 1:5]
  found["Dxy", ] <- found["Dxy", ] / 2 + c(0.5, 0.5, 0.5, 0, 0.5)
  list(auc = unname(found["Dxy", ]), slope = unname(found["Slope", ]), brier = unname(found["B", ]))
}
few <- admissions[1:120, ]
set.seed(1)
counts <- t(replicate(8, tabulate(sample(120, replace = TRUE), 120)))
out_of_bag <- rowMeans(apply(counts, 1, function(count) {
  log_odds <- predict(glm(formula, binomial, few[rep(1:120, count), ]), few)[count == 0]
  y <- few$admit[count == 0]
  c(area(y, log_odds), coef(glm(y ~ log_odds, binomial))[2], mean((y - plogis(log_odds))^2))
}))

# A model from the first 200 rows, on the other 200.
test <- admissions[201:400, ]
y <- test$admit
log_odds <- unname(predict(glm(formula, binomial, admissions[1:200, ], control = exact), test))
risk <- plogis(log_odds)
cluster <- (0:199) %/% 4
weights <- 1 + (0:199) %% 3
line <- function(w, covariance) {
  shift <- glm(y ~ offset(log_odds), quasibinomial, weights = w, control = exact)
  slope <- glm(y ~ log_odds, quasibinomial, weights = w, control = exact)
  list(
    intercept = unname(c(coef(shift), sqrt(covariance(shift)))),
    slope = unname(c(coef(slope)[2], sqrt(covariance(slope)[2, 2])))
  )
}
knots <- quantile(log_odds, seq(0.05, 0.95, length.out = 4))
smooth <- glm(y ~ rcs(log_odds, knots), binomial, control = exact)
ends <- predict(smooth, list(log_odds = quantile(log_odds, c(0.0025, 0.9975))), se.fit = TRUE)
hosmer_lemeshow <- function(y, risk) {
  group <- cut(risk, unique(quantile(risk, 0:10 / 10)), include.lowest = TRUE)
  observed <- xtabs(cbind(1 - y, y) ~ group)
  expected <- xtabs(cbind(1 - risk, risk) ~ group)
  sum((observed - expected)^2 / expected)
}

# Folds that take every fifth row.
fold <- (0:399) %% 5
folds <- sapply(0:4, function(k) {
  held <- admissions[fold == k, ]
  risk <- predict(glm(formula, binomial, admissions[fold != k, ], control = exact), held, "response")
  c(area(held$admit, risk), mean((held$admit - risk)^2))
})

write_json(list(
  validate_many = indices(admissions, 2000),
  validate_few = indices(few, 8),
  counts = apply(counts, 1, paste, collapse = ""),
  out_of_bag = unname(out_of_bag),
  val_prob = as.list(val.prob(risk, y, pl = FALSE)[c("C (ROC)", "Slope", "Brier")]),
  plain = line(rep(1, 200), function(fit) summary(fit)$cov.unscaled),
  robust = line(weights, function(fit) vcovCL(fit, cluster = cluster, type = "HC0")),
  curve_ends = plogis(unname(ends$fit + outer(ends$se.fit, c(0, -1, 1) * qnorm(0.975)))),
  mean_error = mean(abs(fitted(smooth) - risk)),
  hosmer_lemeshow = hosmer_lemeshow(y, risk),
  hosmer_lemeshow_fitted = hosmer_lemeshow(admissions$admit, fitted(glm(formula, binomial, admissions, control = exact))),
  fold_auc = folds[1, ],
  fold_brier = folds[2, ]
), "tests/reference/validation.json", digits = 12, auto_unbox = TRUE, pretty = TRUE)
