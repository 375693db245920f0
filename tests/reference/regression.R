# Writes regression.json. From the project's root: Rscript tests/reference/regression.R
suppressMessages({
  library(splines); library(logistf); library(sandwich); library(car); library(rms); library(jsonlite)
})
d <- read.csv("data/admissions.csv")
d$rank <- factor(d$rank)
row <- seq_len(nrow(d))
d$w <- 1 + row %% 7 / 2
d$school <- row %% 45
d$band <- factor(ifelse(d$gpa > 3.4, "high", "low"))
exact <- glm.control(epsilon = 1e-15, maxit = 50)
fit <- function(text) glm(as.formula(text), binomial, d, control = exact)
errors <- function(covariance) unname(sqrt(diag(covariance)))
new <- data.frame(gre = c(150, 600, 900), gpa = c(2, 3.3, 4.5), rank = factor(c(1, 2, 4), 1:4),
                  band = factor(c("low", "low", "high")))

formulas <- c(
  "admit ~ gre * gpa + rank", "admit ~ rank * gpa", "admit ~ rank:gpa", "admit ~ rank / gre",
  "admit ~ rank * band", "admit ~ (gre + gpa + band)^2", "admit ~ log(gre) + I(gpa^2) + sqrt(gpa)",
  "admit ~ ns(gre, 4) + ns(gpa, df = 2)", "admit ~ ns(gre, 2):band", "admit ~ ns(gre, 1)",
  "admit ~ ns(gre, knots = c(500, 620), Boundary.knots = c(300, 780))",
  "admit ~ ns(gre, 3, Boundary.knots = c(400, 700))", "admit ~ poly(gpa, 3) + scale(gre)",
  "admit ~ I(gre > 600 & gpa >= 3) + pmin(gre, 700) + I(band == 'low')"
)
fits <- lapply(setNames(formulas, formulas), function(text) {
  m <- fit(text)
  p <- predict(m, new, se.fit = TRUE)
  list(estimate = unname(coef(m)), std_error = errors(vcov(m)), deviance = deviance(m),
       log_odds = unname(p$fit), log_odds_std_error = unname(p$se.fit))
})

main <- fit("admit ~ gre + gpa + rank")
crossed <- fit("admit ~ gre * gpa + rank")
weighted <- glm(admit ~ gre + gpa + rank, quasibinomial, d, weights = w, control = exact)
source("tests/reference/few_clusters.R")
clustered <- few_cluster_vcov(main, d$school)

# confint() interpolates, so the limits are found by refitting with an offset.
x <- model.matrix(main)
limit <- function(j, side) {
  rise <- function(b) {
    glm.fit(x[, -j], d$admit, offset = b * x[, j], family = binomial(), control = exact)$deviance -
      deviance(main) - qchisq(0.95, 1)
  }
  uniroot(rise, sort(coef(main)[j] + side * c(1, 3) * errors(vcov(main))[j]), tol = 1e-13)$root
}

tight <- logistf.control(xconv = 1e-12, gconv = 1e-12, lconv = 1e-12, maxit = 5000)
tight_limits <- logistpl.control(xconv = 1e-10, lconv = 1e-10, maxit = 5000)
firth <- function(formula, data) {
  m <- logistf(formula, data, control = tight, plcontrol = tight_limits)
  list(estimate = unname(coef(m)), std_error = errors(m$var), ci_low = unname(m$ci.lower),
       ci_high = unname(m$ci.upper), p_value = unname(m$prob))
}
separated <- read.csv("tests/traps/14-separation.csv")

write_json(list(
  fits = fits,
  rcs_deviance = deviance(fit("admit ~ rcs(gre, 4) + rcs(gpa, c(2.8, 3.3, 3.8))")),
  profile = list(ci_low = sapply(1:6, limit, -1), ci_high = sapply(1:6, limit, 1)),
  term_tests = Anova(crossed)[["LR Chisq"]],
  vif = unname(car::vif(crossed)[, 1]),
  influence = lapply(list(leverage = hatvalues(main), pearson_residual = resid(main, "pearson"),
                          deviance_residual = resid(main), cooks_distance = cooks.distance(main)),
                     function(values) unname(head(values, 12))),
  weighted = list(estimate = unname(coef(weighted)), std_error = errors(vcovCL(weighted, type = "HC0")),
                  clustered = errors(vcovCL(weighted, cluster = d$school, type = "HC0"))),
  clustered = list(std_error = errors(clustered),
                   rank_wald = drop(coef(main)[4:6] %*% solve(clustered[4:6, 4:6], coef(main)[4:6]))),
  firth_admissions = firth(admit ~ gre + gpa + rank, d),
  firth_separated = firth(y ~ x + sign, separated)
), "tests/reference/regression.json", digits = I(15), auto_unbox = TRUE, pretty = TRUE)
