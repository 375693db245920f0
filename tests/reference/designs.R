# Writes designs.json. From the project's root: Rscript tests/reference/designs.R
suppressMessages({ library(splines); library(survival); library(Hmisc); library(jsonlite) })
exact <- glm.control(epsilon = 1e-15, maxit = 50)
set.seed(1)

# Knots under ties at either end, in the middle, and in small samples.
samples <- list(
  zeros = c(rep(0, 120), sample(60, 80, TRUE)), top = pmin(sample(100, 150, TRUE), 80),
  both = pmax(pmin(sample(100, 150, TRUE), 80), 20), middle = c(rep(5, 90), sample(30, 60, TRUE)),
  mostly = c(rep(10, 160), sample(30, 40, TRUE)), small = sample(500, 40), grades = rep(1:6, 20),
  small_zeros = c(rep(0, 20), sample(500, 50))
)
knots <- lapply(samples, function(x) {
  place <- function(size) tryCatch(
    suppressWarnings(rcspline.eval(x, nk = size, knots.only = TRUE)), error = function(e) NULL)
  list(x = x, rcs = setNames(lapply(3:7, place), 3:7))
})
nudged <- attr(suppressWarnings(ns(samples$zeros, 3)), "knots")

# Matched sets of several sizes, with any number of cases.
sets <- data.frame(set = rep(1:60, rep(2:7, 10)))
sets <- transform(sets, x = round(rnorm(270), 2), g = sample(c("a", "b", "c"), 270, TRUE))
sets$y <- rbinom(270, 1, plogis(rnorm(60)[sets$set] + sets$x + (sets$g == "b") - 0.5))
conditional <- function(terms, d = sets) {
  clogit(as.formula(paste("y ~", terms, "+ strata(set)")), d, eps = 1e-11)
}
deviance_of <- function(terms) -2 * conditional(terms)$loglik[2]
whole <- conditional("x * g")
births <- with(infert, data.frame(y = case, set = stratum, spontaneous, induced))
summarize <- function(fit) list(estimate = unname(coef(fit)), std_error = unname(sqrt(diag(vcov(fit)))))

# Counts of events, and an offset that varies.
doses <- glm(cbind(dead, n - dead) ~ dose, binomial, read.csv("tests/faults/events-trials.csv"), control = exact)
d <- read.csv("data/admissions.csv")
shifted <- glm(admit ~ gpa + factor(rank) + offset(log(gre)), binomial, d, control = exact)
firth <- logistf::logistf(admit ~ gpa + offset(log(gre)), d, pl = FALSE,
                          control = logistf::logistf.control(xconv = 1e-10, gconv = 1e-10))

write_json(list(
  doses = c(summarize(doses), list(fitted = unname(fitted(doses)))),
  offset = c(summarize(shifted), list(
    deviances = c(shifted$null.deviance, shifted$deviance), fitted = unname(fitted(shifted)[1:5]),
    tests = drop1(shifted, test = "LRT")$LRT[-1], profile = unname(suppressMessages(confint(shifted))),
    cooks = unname(cooks.distance(shifted)[1:5]), firth = unname(coef(firth))
  )),
  knots = knots, nudged = nudged, sets = sets, births = births,
  infert = summarize(conditional("spontaneous + induced", births)),
  conditional = c(summarize(whole), list(
    deviances = -2 * whole$loglik,
    tests = c(deviance_of("g"), deviance_of("x"), deviance_of("x + g")) -
      c(deviance_of("x + g"), deviance_of("x + g"), deviance_of("x * g"))
  ))
), "tests/reference/designs.json", digits = 14, auto_unbox = TRUE, dataframe = "columns", null = "null")
