# Writes proc.json, the figures that tests/discrimination compares with.
# From the repository's root: Rscript tests/reference/proc.R
suppressPackageStartupMessages({
  library(pROC)
  library(jsonlite)
})
set.seed(1)
n_boot <- 10000

admissions <- read.csv("data/admissions.csv")
curve <- function(outcome, score) {
  roc(outcome, score, levels = c(0, 1), direction = "<", quiet = TRUE)
}
gre <- curve(admissions$admit, admissions$gre)
gpa <- curve(admissions$admit, admissions$gpa)
# Negated, since roc.test turns to the bootstrap for two curves of different directions.
rank <- curve(admissions$admit, -admissions$rank)
early <- with(admissions[1:150, ], curve(admit, gpa))
late <- with(admissions[151:400, ], curve(admit, gre))

# Venkatraman's statistics depend on how ties are broken, so these scores have none.
untied <- transform(admissions, gre = gre + (1:400) / 1e3, gpa = gpa + (400:1) / 1e6)
untied_gre <- curve(untied$admit, untied$gre)
untied_gpa <- curve(untied$admit, untied$gpa)

number <- function(x) as.numeric(unlist(x))
test <- function(...) {
  found <- roc.test(..., boot.n = n_boot)
  list(
    statistic = number(found$statistic), p_value = number(found$p.value),
    interval = number(found$conf.int), df = number(found$parameter["df"])
  )
}
partial <- function(focus, range, standardize) {
  number(auc(gpa, partial.auc = range, partial.auc.focus = focus, partial.auc.correct = standardize))
}
measures <- c("sensitivity", "specificity", "ppv", "npv", "accuracy", "tp", "fp", "fn", "tn")
best <- function(...) as.list(coords(gpa, "best", ret = c("sensitivity", "specificity"), ...))
smoothed <- function(...) number(smooth(gpa, n = 20000, ...)$auc)
fitted <- function(family) suppressWarnings(smoothed(method = "fitdistr", density = family))
limits <- function(found) unname(unclass(found)[, c(1, 3), drop = FALSE])
power <- function(...) {
  found <- power.roc.test(...)
  list(
    auc = number(found$auc), n_events = found$ncases, n_non_events = found$ncontrols,
    alpha = found$sig.level, power = found$power
  )
}
class_scores <- with(admissions, cbind(gre / 800, gpa / 4, 1 - admit / 2 - gpa / 8, 1 - gre / 800))
colnames(class_scores) <- 1:4
at_threshold <- ci.coords(gpa, 3.395, input = "threshold", ret = measures[1:5],
                          boot.n = n_boot, boot.stratified = FALSE)
at_fixed_rate <- function(input) {
  set.seed(2)
  wanted <- setdiff(measures[1:5], input)
  estimates <- coords(gpa, 0.8, input = input, ret = wanted)
  found <- ci.coords(gpa, 0.8, input = input, ret = wanted, boot.n = n_boot, boot.stratified = FALSE)
  sapply(wanted, function(name) c(estimates[[name]], number(found[[name]])[-2]), simplify = FALSE)
}
at_best <- function() {
  set.seed(3)
  wanted <- c("threshold", measures[1:5])
  found <- ci.coords(gpa, "best", ret = wanted, best.policy = "random", boot.n = n_boot,
                     boot.stratified = FALSE)
  sapply(wanted, function(name) number(found[[name]])[-2], simplify = FALSE)
}

figures <- list(
  versions = list(R = as.character(getRversion()), pROC = as.character(packageVersion("pROC"))),
  n_boot = n_boot,
  delong = lapply(list(gre = gre, gpa = gpa, rank = rank), function(x) {
    list(interval = number(ci.auc(x)), interval_90 = number(ci.auc(x, conf.level = 0.9)),
         variance = var(x))
  }),
  covariance = cov(gre, gpa),
  points = list(sensitivity = gre$sensitivities, specificity = gre$specificities),
  partial = list(
    specificity = c(partial("sp", c(0.83, 0.97), FALSE), partial("sp", c(0.83, 0.97), TRUE)),
    sensitivity = c(partial("se", c(0.83, 0.97), FALSE), partial("se", c(0.83, 0.97), TRUE))
  ),
  at_threshold = as.list(coords(gpa, 3.395, input = "threshold", ret = measures)),
  sensitivity_at = coords(gpa, c(0.5, 0.8, 0.95), input = "specificity")$sensitivity,
  specificity_at = coords(gpa, c(0.5, 0.8, 0.95), input = "sensitivity")$specificity,
  best = list(
    youden = best(), topleft = best(best.method = "closest.topleft"),
    cost = best(best.weights = c(5, 0.2)),
    weighted_topleft = best(best.method = "closest.topleft", best.weights = c(9, 0.2))
  ),
  proportion = list(
    wilson = number(prop.test(78, 127, correct = FALSE)$conf.int),
    exact = number(binom.test(78, 127)$conf.int)
  ),
  tests = list(
    paired = test(gre, rank), greater = test(gre, rank, alternative = "greater"),
    less = test(gre, rank, alternative = "less"), unpaired = test(early, late, paired = FALSE)
  ),
  holm = p.adjust(c(roc.test(gre, gpa)$p.value, roc.test(gre, rank)$p.value,
                    roc.test(gpa, rank)$p.value), "holm"),
  resampled_tests = list(
    paired = test(gre, rank, method = "bootstrap"),
    unpaired = test(early, late, method = "bootstrap", paired = FALSE),
    partial = test(gpa, rank, method = "bootstrap", reuse.auc = FALSE, partial.auc = c(1, 0.8)),
    at_specificity = test(gpa, rank, method = "specificity", specificity = 0.8),
    at_sensitivity = test(gpa, rank, method = "sensitivity", sensitivity = 0.6),
    binormal = test(smooth(gre), smooth(gpa), method = "bootstrap")
  ),
  venkatraman = list(
    paired = test(untied_gre, untied_gpa, method = "venkatraman"),
    unpaired = test(with(untied[1:150, ], curve(admit, gpa)), with(untied[151:400, ], curve(admit, gre)),
                    method = "venkatraman", paired = FALSE)
  ),
  bootstrap = list(
    stratified = number(ci.auc(gpa, method = "bootstrap", boot.n = n_boot))[-2],
    plain = number(ci.auc(gpa, method = "bootstrap", boot.n = n_boot, boot.stratified = FALSE))[-2],
    partial = number(ci.auc(auc(gpa, partial.auc = c(1, 0.8)), boot.n = n_boot))[-2],
    binormal = number(ci.auc(smooth(gpa), boot.n = n_boot))[-2],
    sensitivity = limits(ci.se(gpa, c(0.5, 0.8), boot.n = n_boot)),
    specificity = limits(ci.sp(gpa, c(0.5, 0.8), boot.n = n_boot)),
    at_threshold = lapply(unclass(at_threshold)[measures[1:5]], function(x) number(x)[-2])
  ),
  binormal_line = number(coef(smooth(gpa)$model)),
  bandwidth = bw.nrd0(admissions$gpa),
  smoothed = list(
    binormal = smoothed(method = "binormal"), density = smoothed(method = "density"),
    normal = fitted("normal"), lognormal = fitted("lognormal"), logistic = fitted("logistic"),
    gamma = fitted("gamma"), weibull = fitted("weibull")
  ),
  multiclass = list(
    one_score = number(multiclass.roc(admissions$rank, admissions$gre, direction = ">", quiet = TRUE)$auc),
    class_scores = number(multiclass.roc(factor(admissions$rank), class_scores, direction = ">")$auc)
  ),
  ks = number(suppressWarnings(ks.test(gpa$cases, gpa$controls, exact = FALSE))[c("statistic", "p.value")]),
  power = list(
    power = power(auc = 0.73, ncases = 41, ncontrols = 72),
    n_events = power(auc = 0.73, power = 0.95, kappa = 1.7),
    alpha = power(auc = 0.73, ncases = 41, ncontrols = 72, power = 0.95, sig.level = NULL),
    one_sided = power(auc = 0.73, power = 0.9, alternative = "one.sided"),
    pilot = power(gpa)
  ),
  two_curve_sizes = c(power.roc.test(gre, rank, power = 0.8)$ncases,
                      power.roc.test(rank, gre, power = 0.8)$ncases),
  at_fixed_rate = sapply(c("specificity", "sensitivity"), at_fixed_rate, simplify = FALSE),
  at_best = at_best()
)
write_json(figures, "tests/reference/proc.json", digits = NA, auto_unbox = TRUE, pretty = TRUE)
