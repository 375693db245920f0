# Writes proc_awkward.json: pROC on small random inputs with ties, gaps, tiny classes and AUCs of 0 or 1.
# From the repository's root: Rscript tests/reference/proc_awkward.R [number of cases]
suppressPackageStartupMessages({
  library(pROC)
  library(jsonlite)
})
options(warn = -1)
set.seed(1)
n_cases <- as.integer(c(commandArgs(trailingOnly = TRUE), 40)[1])

# pROC refuses infinite scores, so the tests turn this number into infinity.
far <- 1e9
draw_outcome <- function() sample(rep(0:1, sample(c(1, 2, 2, 3, 5, 10, 12), 2, replace = TRUE)))
draw_score <- function(y) {
  score <- round((rnorm(length(y)) + y * sample(c(-20, -1, 0, 1, 1, 2, 20), 1)) * sample(c(0.01, 0.5, 1, 2, 100), 1))
  if (runif(1) < 0.3) score[sample(length(y), 2)] <- sample(c(-far, far), 2, replace = TRUE)
  # The first row of each outcome keeps its score, so that a curve exists.
  if (runif(1) < 0.4) score[duplicated(y) & runif(length(y)) < 0.2] <- NA
  score
}
number <- function(x) I(tryCatch(as.numeric(unlist(x)), error = function(e) NA))

one_case <- function(i) {
  y <- draw_outcome()
  other_y <- draw_outcome()
  scores <- list(first = draw_score(y), second = draw_score(y), other = draw_score(other_y))
  direction <- sample(c("<", ">"), 1)
  curves <- Map(roc, list(y, y, other_y), scores,
                MoreArgs = list(levels = 0:1, direction = direction, quiet = TRUE))
  first <- curves[[1]]
  ends <- sort(sample(0:10, 2)) / 10
  rate <- sample(0:10, 1) / 10
  threshold <- sample(-2:2, 1) + 0.5
  partial <- function(focus, correct) {
    auc(first, partial.auc = ends, partial.auc.focus = focus, partial.auc.correct = correct,
        allow.invalid.partial.auc.correct = TRUE)
  }
  best <- function(...) number(coords(first, "best", ret = "sensitivity", ...))
  test <- function(other, paired) {
    number(roc.test(first, other, method = "delong", paired = paired)[c("statistic", "p.value")])
  }
  c(lapply(scores, I), list(
    y = y, other_y = other_y, direction = if (direction == "<") "higher" else "lower",
    ends = ends, rate = rate, threshold = threshold,
    expected = list(
      auc = number(first$auc), variance = number(var(first)), interval = number(ci.auc(first))[-2],
      points = number(list(first$sensitivities, first$specificities)),
      partial = number(Map(partial, c("sp", "sp", "se", "se"), c(FALSE, TRUE))),
      at_threshold = number(coords(first, threshold, ret = c(
        "sensitivity", "specificity", "ppv", "npv", "accuracy", "lr_pos", "lr_neg", "tp", "fp", "fn", "tn"
      ))),
      sensitivity = number(coords(first, rate, input = "specificity", ret = "sensitivity")),
      specificity = number(coords(first, rate, input = "sensitivity", ret = "specificity")),
      youden = best(), topleft = best(best.method = "closest.topleft"), cost = best(best.weights = c(3, 0.2)),
      paired = test(curves[[2]], TRUE), unpaired = test(curves[[3]], FALSE)
    )
  ))
}
cases <- vapply(seq_len(n_cases), function(i) toJSON(one_case(i), digits = NA, auto_unbox = TRUE, na = "string"), "")
writeLines(c("[", paste(cases, collapse = ",\n"), "]"), "tests/reference/proc_awkward.json")
