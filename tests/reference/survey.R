# Writes survey.json: a simulated survey, and what R's survey package makes of it.
# Run from the top of the repository: Rscript tests/reference/survey.R
suppressMessages({library(survey); library(jsonlite)})
set.seed(1)
psus <- data.frame(stratum = rep(1:12, c(rep(2, 8), 3, 3, 4, 5)))
psus$psu <- ave(psus$stratum, psus$stratum, FUN = seq_along)
psus$site <- seq_len(nrow(psus))
psus$shift <- rnorm(nrow(psus), sd = 0.4) + psus$stratum / 12
d <- psus[rep(psus$site, sample(8:20, nrow(psus), TRUE)), ]
n <- nrow(d)
d$x <- round(rnorm(n), 2)
d$arm <- sample(c("a", "b", "c"), n, TRUE)
d$w <- sample(1:5, n, TRUE) * (1 + d$stratum %% 3)
d$y <- rbinom(n, 1, plogis(-1 + d$shift + 0.8 * d$x + 0.5 * (d$arm == "c")))
d$risk <- round(plogis(-0.4 + 0.7 * d$x), 4)
d$inside <- as.integer(runif(n) < 0.7 & !d$site %in% c(1, 5, 6, 30))
d$gappy <- ifelse(d$inside == 1, d$x, NA)
# Here the first stratum's two clusters are strata of their own.
d$lonely <- ifelse(d$site == 1, 0, d$stratum)
d$shift <- NULL
rownames(d) <- NULL

exact <- glm.control(epsilon = 1e-14, maxit = 50)
fit <- function(design, formula = y ~ x + arm) {
  m <- svyglm(formula, design, family = quasibinomial(), control = list(epsilon = 1e-14, maxit = 50))
  test <- regTermTest(m, ~arm)
  list(table = unname(cbind(coef(m), SE(m), confint(m), coef(summary(m))[, 4])),
       arm = c(test$Ftest, test$p), df = test$ddf)
}
design <- function(ids = ~psu, strata = ~stratum) {
  svydesign(ids = ids, strata = strata, weights = ~w, data = d, nest = TRUE)
}
whole <- design()
fits <- list(whole = fit(whole), subpopulation = fit(subset(whole, inside == 1)),
             gaps = fit(whole, y ~ gappy + arm), no_clusters = fit(design(~1)),
             no_strata = fit(design(~site, NULL)),
             no_strata_gaps = fit(design(~site, NULL), y ~ gappy + arm))
for (rule in c("adjust", "average", "certainty")) {
  options(survey.lonely.psu = rule)
  fits[[rule]] <- fit(design(strata = ~lonely))
}

# The tests rebuild these replicates: each drops one cluster and scales up the rest.
dropped <- sapply(psus$site, function(site) d$w * (d$site != site) * 31 / 30)
replicated <- function(mse) {
  svrepdesign(data = d, repweights = dropped, weights = ~w, type = "JK1", scale = 30 / 31, mse = mse)
}
fits$replicates <- fit(replicated(FALSE))
fits$replicates_mse <- fit(replicated(TRUE))

# The AUC's variance is that of the total of its influence values.
area <- function(design, rows = rep(TRUE, n)) {
  share <- function(class) { w <- d$w * (rows & d$y == class); w / sum(w) }
  wins <- outer(d$risk, d$risk, ">") + outer(d$risk, d$risk, "==") / 2
  auc <- drop(share(1) %*% wins %*% share(0))
  influence <- share(1) * (wins %*% share(0) - auc) + share(0) * (t(wins) %*% share(1) - auc)
  c(auc, SE(svytotal(influence / d$w, design)))
}
line <- function(formula, place) {
  coef(summary(svyglm(formula, whole, family = quasibinomial(), control = exact)))[place, 1:2]
}
brier <- svymean(~ I((y - risk)^2), whole)

write_json(list(
  data = d, fits = fits,
  auc = list(whole = area(whole), subpopulation = area(whole, d$inside == 1),
             no_clusters = area(design(~1)), replicates = area(replicated(FALSE))),
  calibration = lapply(list(intercept = line(y ~ offset(qlogis(risk)), 1),
                            slope = line(y ~ qlogis(risk), 2), brier = c(coef(brier), SE(brier))), unname)
), "tests/reference/survey.json", digits = I(12), auto_unbox = TRUE, dataframe = "columns", na = "null")
