# Writes pooling.json and pooling_long.csv. From the project's root: Rscript tests/reference/pooling.R
suppressMessages({
  library(splines); library(mice); library(mitml); library(marginaleffects); library(survey)
  library(logistf); library(jsonlite)
})
set.seed(1)
d <- read.csv("data/admissions.csv")[1:200, ]
d$rank <- factor(d$rank)
d$w <- 1 + seq_len(nrow(d)) %% 7 / 2
d$school <- seq_len(nrow(d)) %% 25
d$band <- factor(ifelse(seq_len(nrow(d)) %% 3 == 0, "a", "b"))
d$gpa[runif(nrow(d)) < 0.2 + 0.2 * d$admit] <- NA
d$rank[runif(nrow(d)) < 0.2] <- NA
imp <- mice(d, m = 6, printFlag = FALSE)
write.csv(complete(imp, "long", include = TRUE), "tests/reference/pooling_long.csv", row.names = FALSE, na = "")
sets <- complete(imp, "all")
exact <- glm.control(epsilon = 1e-15, maxit = 50)
fit <- function(formula) as.mira(lapply(sets, function(own) glm(formula, binomial, own, control = exact)))
table <- function(fits, ...) {
  pooled <- pool(fits, ...)
  found <- summary(pooled, conf.int = TRUE)
  list(estimate = found$estimate, std_error = found$std.error, df = found$df, p_value = found$p.value,
       ci_low = found$`2.5 %`, missing_information = pooled$pooled$fmi,
       monte_carlo_error = sqrt(pooled$pooled$b / 6))
}
d1 <- function(larger, smaller) unname(D1(fit(larger), fit(smaller))$result[1, 1:4])
scalar <- function(estimates, errors, parameters) {
  found <- pool.scalar(estimates, errors^2, n = 200, k = parameters)
  c(found$qbar, sqrt(found$t), found$df, found$qbar - qt(0.975, found$df) * sqrt(found$t))
}

fits <- fit(admit ~ gre + gpa * band + rank)
average <- function(comparison, ...) {
  each <- lapply(1:6, function(i) avg_comparisons(fits$analyses[[i]], newdata = sets[[i]],
    variables = list(gpa = c(3, 3.8)), comparison = comparison, ...))
  lapply(seq_len(nrow(each[[1]])), function(row) scalar(
    sapply(each, function(own) own$estimate[row]), sapply(each, function(own) own$std.error[row]), 8))
}
by_band <- lapply(1:6, function(i) avg_comparisons(fits$analyses[[i]], newdata = sets[[i]],
  variables = list(gpa = c(3, 3.8)), by = "band", hypothesis = ~sequential))
equal <- mitml:::.D1(matrix(sapply(by_band, `[[`, "estimate"), 1),
  array(sapply(by_band, `[[`, "std.error")^2, c(1, 1, 6)), 192)
risks <- lapply(fits$analyses, predict, data.frame(gre = 600, gpa = 3.5, band = "b", rank = "2"), se.fit = TRUE)
slopes <- sapply(fits$analyses, function(own) {
  weights <- as.numeric(names(coef(own)) %in% c("gpa", "gpa:bandb"))
  c(sum(weights * coef(own)), sqrt(weights %*% vcov(own) %*% weights))
})
surveys <- lapply(sets, function(own) svyglm(admit ~ gre + gpa + rank,
  svydesign(~school, strata = ~I(school %% 2), weights = ~w, data = own), family = quasibinomial, control = exact))
firth <- sapply(sets, function(own) coef(logistf(admit ~ gre + gpa + rank, own, pl = FALSE,
  control = logistf.control(xconv = 1e-10, gconv = 1e-10))))

write_json(list(
  coefficients = table(fits),
  tests = list(
    gre = d1(admit ~ gre + gpa * band + rank, admit ~ gpa * band + rank),
    gpa = d1(admit ~ gre + gpa + band + rank, admit ~ gre + band + rank),
    rank = d1(admit ~ gre + gpa * band + rank, admit ~ gre + gpa * band),
    `gpa:band` = d1(admit ~ gre + gpa * band + rank, admit ~ gre + gpa + band + rank)),
  nested = d1(admit ~ gre + gpa * band + rank, admit ~ gre),
  nonlinear = {
    larger <- lapply(sets, function(own) {
      basis <- ns(own$gpa, knots = c(3.2, 3.6), Boundary.knots = c(2.5, 4))
      own$first <- basis[, 1]; own$second <- basis[, 2]
      glm(admit ~ gre + gpa + first + second, binomial, own, control = exact)
    })
    unname(D1(as.mira(larger), fit(admit ~ gre + gpa))$result[1, 1:4])
  },
  risk = scalar(sapply(risks, `[[`, "fit"), sapply(risks, `[[`, "se.fit"), 8),
  contrast = scalar(slopes[1, ], slopes[2, ], 8),
  difference = average("differenceavg")[[1]],
  ratio = average("lnratioavg")[[1]],
  by_band = average("differenceavg", by = "band"),
  equal_effects = c(equal$F, pf(equal$F, 1, equal$v, lower.tail = FALSE)),
  survey = table(as.mira(surveys), dfcom = surveys[[1]]$df.residual),
  firth = unname(rowMeans(firth))
), "tests/reference/pooling.json", digits = 12)
