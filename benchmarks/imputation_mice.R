# Pools mice's default imputations of each study in a CSV file: FILE FORMULA IMPUTATIONS OUT.
arguments <- commandArgs(trailingOnly = TRUE)
studies <- read.csv(arguments[1], na.strings = "", stringsAsFactors = TRUE)
set.seed(1)
pooled <- lapply(split(studies[-1], studies$run), function(study) {
  imputed <- mice::mice(study, m = as.integer(arguments[3]), printFlag = FALSE)
  fits <- lapply(mice::complete(imputed, "all"), function(rows) glm(arguments[2], binomial, rows))
  estimates <- sapply(fits, coef)
  variances <- sapply(fits, function(fit) diag(vcov(fit)))
  t(sapply(seq_len(nrow(estimates)), function(i) {
    one <- mice::pool.scalar(estimates[i, ], variances[i, ], n = nrow(study), k = nrow(estimates))
    arm <- qt(0.975, one$df) * sqrt(one$t)
    c(estimate = one$qbar, ci_low = one$qbar - arm, ci_high = one$qbar + arm)
  }))
})
write.csv(do.call(rbind, pooled), arguments[4], row.names = FALSE)
