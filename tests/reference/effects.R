# Writes effects.json. From the project's root: Rscript tests/reference/effects.R
suppressMessages({ library(splines); library(rms); library(marginaleffects); library(jsonlite) })
d <- read.csv("data/admissions.csv")
d$rank <- factor(d$rank)
d$w <- 1 + seq_len(nrow(d)) %% 7 / 2
d$band <- factor(ifelse(d$gpa > 3.4, "high", "low"))
exact <- glm.control(epsilon = 1e-15, maxit = 50)

curved <- lrm(admit ~ rcs(gre, c(400, 540, 640, 780)) * band + pol(gpa, 3) + rank, d, eps = 1e-12)
odds <- function(second, first) {
  others <- list(gpa = 3, rank = 1)
  found <- contrast(curved, c(second, others), c(first, others))
  unname(c(exp(c(found$Contrast, found$Lower, found$Upper)), found$Z))
}
tests <- unclass(anova(curved))
nonlinear <- tests[grep("Nonlinear", rownames(tests))[1:2], ]

model <- glm(admit ~ ns(gre, 2) * rank + gpa + band, binomial, d, control = exact)
average <- function(comparison, ...) {
  found <- avg_comparisons(model, variables = list(gre = c(500, 700)), comparison = comparison,
                           numderiv = "richardson", ...)
  list(estimate = found$estimate, std_error = found$std.error)
}
risks <- do.call(rbind, lapply(c(500, 700), function(value) {
  everyone <- transform(d, gre = value)
  found <- avg_predictions(model, newdata = everyone, type = "response", numderiv = "richardson")
  stopifnot(all.equal(found$estimate, mean(predict(model, everyone, type = "response"))))
  as.data.frame(found)
}))
equal <- avg_comparisons(model, variables = list(gre = c(500, 700)), by = "rank",
                         hypothesis = ~sequential, numderiv = "richardson")
write_json(list(
  gre = odds(list(gre = 700, band = "low"), list(gre = 450, band = "low")),
  band = odds(list(gre = 620, band = "low"), list(gre = 620, band = "high")),
  nonlinear = unname(nonlinear),
  risks = list(estimate = risks$estimate, std_error = risks$std.error),
  difference = average("differenceavg"), ratio = average("lnratioavg"),
  odds_ratio = average("lnoravg"), by_rank = average("differenceavg", by = "rank"),
  weighted = average("differenceavg", wts = d$w),
  equal = drop(coef(equal) %*% solve(vcov(equal), coef(equal)))
), "tests/reference/effects.json", digits = 12, auto_unbox = TRUE, pretty = TRUE)
