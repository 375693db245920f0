# The peers in R. Usage: Rscript peers.R PEER COLUMN ..., beside data.bin (doubles, by column).
arguments <- commandArgs(trailingOnly = TRUE)
columns <- arguments[-1]
cells <- readBin("data.bin", "double", file.size("data.bin") / 8)
data <- as.data.frame(matrix(cells, ncol = length(columns), dimnames = list(NULL, columns)))

need <- function(...) {
  for (package in c(...)) {
    if (!suppressMessages(require(package, character.only = TRUE, quietly = TRUE))) {
      message("R has no ", package)
      quit(status = 3)
    }
  }
}

# The quickest of the runs that start within three seconds.
best_of <- function(call) {
  times <- c()
  while (sum(times) < 3) times <- c(times, system.time(answer <- call())[["elapsed"]])
  list(answer = unname(answer), seconds = min(times))
}

curve <- function(score) roc(data$y, score, levels = c(0, 1), direction = "<")

delong <- function() {
  need("pROC")
  best_of(function() roc.test(curve(data$first), curve(data$second), method = "delong")$statistic)
}

bootstrap <- function() {
  need("pROC")
  best_of(function() ci.auc(curve(data$first), method = "bootstrap", boot.n = 2000)[c(1, 3)])
}

imputation <- function() {
  need("mice")
  formula <- paste("y ~", paste(setdiff(columns, "y"), collapse = " + "))
  best_of(function() {
    imputed <- mice(data, m = 20, printFlag = FALSE)
    pool(with(imputed, glm(as.formula(formula), binomial)))$pooled$estimate[-1]
  })
}

optimism <- function() {
  need("rms")
  fit <- lrm(reformulate(setdiff(columns, "y"), "y"), data, x = TRUE, y = TRUE)
  best_of(function() {
    corrected <- validate(fit, B = 500)[, "index.corrected"]
    c((corrected[["Dxy"]] + 1) / 2, corrected[["Slope"]], corrected[["B"]])
  })
}

average_effect <- function() {
  need("marginaleffects")
  names <- setdiff(columns, "y")
  fit <- glm(reformulate(names, "y"), binomial, data)
  best_of(function() {
    found <- avg_comparisons(fit, variables = setNames(list(c(0, 1)), names[1]))
    c(found$estimate, found$std.error)
  })
}

# The column "fold" holds our folds.
lasso <- function() {
  need("glmnet")
  x <- as.matrix(data[setdiff(columns, c("y", "fold"))])
  best_of(function() min(cv.glmnet(x, data$y, family = "binomial", foldid = data$fold + 1)$cvm))
}

# A fresh R for each run, since the time is from the command to the HTML.
report <- function() {
  need("rmarkdown", "pROC", "rms")
  write.csv(data, "smoking.csv", row.names = FALSE)
  best_of(function() {
    render <- shQuote("rmarkdown::render('smoking.Rmd', quiet = TRUE)")
    stopifnot(system2(file.path(R.home("bin"), "Rscript"), c("-e", render)) == 0)
    scan("figures.txt", quiet = TRUE)
  })
}

need("jsonlite")
set.seed(0)
cat(toJSON(match.fun(arguments[1])(), auto_unbox = TRUE, digits = NA), "\n")
