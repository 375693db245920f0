# Writes penalized.json. From the project's root: Rscript tests/reference/penalized.R
suppressMessages({library(glmnet); library(jsonlite)})
glmnet.control(fdev = 0, epsnr = 1e-12, mxitnr = 200)
caravan <- read.csv("data/caravan.csv")
sample_of <- function(rows, columns) {
  list(x = as.matrix(caravan[rows, columns]), y = as.integer(caravan$Purchase[rows] == "Yes"))
}
tall <- sample_of(1:1500, c(2:6, 16:18, 42:47, 59, 68))
wide <- sample_of(29:60, 2:43)
weights <- 1 + seq_along(tall$y) %% 7 / 2

fit <- function(sample, alpha, lambda, ...) {
  model <- glmnet(
    sample$x, sample$y, "binomial", alpha = alpha, lambda = lambda * 2^(8:0), thresh = 1e-22,
    maxit = 1e8, ...
  )
  list(l1_ratio = alpha, strength = lambda, coefficients = as.numeric(coef(model)[, 9]))
}
fits <- function(sample, ...) {
  settings <- expand.grid(alpha = c(1, 0.4, 0), lambda = c(0.015, 0.002))
  Map(function(alpha, lambda) fit(sample, alpha, lambda, ...), settings$alpha, settings$lambda)
}

grid <- glmnet(tall$x, tall$y, "binomial", weights = weights)$lambda
tuned <- cv.glmnet(
  tall$x, tall$y, weights, family = "binomial", lambda = grid[1:35],
  foldid = 1 + (seq_along(tall$y) - 1) %% 5, thresh = 1e-14
)
write_json(
  list(
    plain = fits(tall),
    weighted = fits(tall, weights = weights),
    forced = fits(tall, penalty.factor = c(0, 1, 0, rep(1, 13))),
    wide = fits(wide),
    tuned = list(
      grid = grid, deviance = tuned$cvm, std_error = tuned$cvsd,
      best = tuned$lambda.min, one_se = tuned$lambda.1se
    )
  ),
  "tests/reference/penalized.json", auto_unbox = TRUE, digits = 12
)
