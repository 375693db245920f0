# Writes updating.json. From the project's root: Rscript tests/reference/updating.R
suppressMessages({ library(sandwich); library(jsonlite) })
d <- read.csv("data/admissions.csv")
d$rank <- factor(d$rank)
d$school <- seq_len(nrow(d)) %% 45
exact <- glm.control(epsilon = 1e-15, maxit = 50)
paper <- c(-2.5, 0.001, 0.3, -0.2, -0.5, -0.4)
d$lp <- drop(model.matrix(~ gre + gpa + rank, d) %*% paper)
fit <- function(formula) glm(formula, binomial, d, control = exact)
fits <- list(none = fit(admit ~ 0 + offset(lp)), intercept = fit(admit ~ offset(lp)),
             slope = fit(admit ~ lp), refit = fit(admit ~ gre + gpa + rank))
moves <- coef(fits$refit) - paper
source("tests/reference/few_clusters.R")
robust <- few_cluster_vcov(fits$refit, d$school)
write_json(list(
  coefficients = lapply(fits[-1], function(m) unname(coef(m))),
  ratios = unname(sapply(fits[1:3], deviance) - deviance(fits$refit)),
  robust = c(moves %*% solve(robust, moves), moves[-1] %*% solve(robust[-1, -1], moves[-1]))
), "tests/reference/updating.json", digits = 12, pretty = TRUE)
