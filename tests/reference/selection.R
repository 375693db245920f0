# Writes selection.json. From the project's root: Rscript tests/reference/selection.R
suppressMessages({library(sandwich); library(jsonlite)})
exact <- glm.control(epsilon = 1e-14, maxit = 50)
caravan <- read.csv("data/caravan.csv")
caravan$Purchase <- as.integer(caravan$Purchase == "Yes")
candidates <- c(names(caravan)[2:24], "factor(MGEMLEEF)")[-3]
fit <- function(terms) glm(reformulate(c("1", terms), "Purchase"), binomial, caravan, control = exact)

score <- function(terms, term) {
  test <- anova(fit(terms), fit(c(terms, term)), test = "Rao")
  c(test$Rao[2], test$Df[2])
}
wald <- function(model, position) {
  own <- attr(model.matrix(model), "assign") == position
  c(coef(model)[own] %*% solve(vcov(model)[own, own], coef(model)[own]), sum(own))
}
tail_of <- function(tests) pchisq(tests[1, ], tests[2, ], lower.tail = FALSE)

by_p <- function(method, enter, stay) {
  terms <- if (method == "backward") candidates else character()
  steps <- NULL
  note <- function(action, term, test) {
    steps <<- rbind(steps, data.frame(action, term, statistic = test[1], df = test[2]))
  }
  repeat {
    if (method != "backward") {
      outside <- setdiff(candidates, terms)
      tests <- sapply(outside, score, terms = terms)
      best <- which.min(tail_of(tests))
      if (tail_of(tests)[best] > enter) break
      note("entered", outside[best], tests[, best])
      terms <- c(terms, outside[best])
    }
    while (method != "forward") {
      tests <- sapply(seq_along(terms), wald, model = fit(terms))
      worst <- which.max(tail_of(tests))
      if (tail_of(tests)[worst] <= stay) break
      note("removed", terms[worst], tests[, worst])
      terms <- terms[-worst]
    }
    if (method == "backward") break
  }
  steps
}

by_criterion <- function(method, k) {
  first <- reformulate(if (method == "backward") candidates else "1", "Purchase")
  found <- step(glm(first, binomial, caravan, control = exact), reformulate(candidates), k = k,
                direction = sub("stepwise", "both", method), trace = 0)$anova[-1, ]
  data.frame(action = ifelse(startsWith(found$Step, "+"), "entered", "removed"),
             term = substring(found$Step, 3), statistic = found$Deviance, df = abs(found$Df),
             criterion = found$AIC)
}

d <- read.csv("data/admissions.csv")
row <- seq_len(nrow(d))
d$w <- 1 + row %% 7 / 2
# The generalized score test of rank given gpa, from each unit's efficient score (Boos, 1992).
robust_score <- function(w, unit, centre = FALSE) {
  d$w <- w
  small <- glm(admit ~ gpa, quasibinomial, d, weights = w, control = exact)
  p <- fitted(small)
  added <- lm.wfit(model.matrix(small), model.matrix(~ factor(rank), d)[, -1], w * p * (1 - p))
  scores <- rowsum(added$residuals * w * (d$admit - p), unit)
  total <- colSums(scores)
  scores <- scale(scores, centre, FALSE)
  drop(total %*% solve(crossprod(scores), total)) * (nrow(scores) - 1) / nrow(scores)
}
full <- glm(admit ~ gpa + factor(rank), binomial, d, control = exact)
source("tests/reference/few_clusters.R")
clustered <- few_cluster_vcov(full, row %% 45)[3:5, 3:5]

methods <- setNames(nm = c("stepwise", "forward", "backward"))
write_json(list(
  candidates = candidates,
  p = lapply(methods, by_p, enter = 0.15, stay = 0.15),
  aic = lapply(methods, by_criterion, k = 2),
  bic = lapply(methods, by_criterion, k = log(nrow(caravan))),
  robust = list(weights_score = robust_score(d$w, row),
                cluster_score = robust_score(rep(1, nrow(d)), row %% 45, centre = TRUE),
                cluster_wald = drop(coef(full)[3:5] %*% solve(clustered, coef(full)[3:5])))
), "tests/reference/selection.json", digits = I(12), auto_unbox = TRUE, dataframe = "columns",
pretty = TRUE)
