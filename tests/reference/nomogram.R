# Writes nomogram.json. From the project's root: Rscript tests/reference/nomogram.R
suppressMessages(library(rms))
d <- read.csv("data/admissions.csv")
d$rank <- factor(d$rank)
dd <- datadist(d)
options(datadist = "dd")
gre <- seq(200, 800, 50)
gpa <- seq(2.2, 4, 0.2)

points <- function(formula, ...) {
  drawn <- nomogram(lrm(formula, d, eps = 1e-10), gre = gre, ..., fun = plogis,
                    fun.at = c(0.2, 0.3, 0.4, 0.5), funlabel = "risk")
  axes <- setdiff(names(drawn), c("total.points", "lp", "risk"))
  list(points = lapply(unclass(drawn)[axes], function(axis) unname(axis$points)),
       totals = drawn$risk$x, risks = as.numeric(drawn$risk$fat))
}

jsonlite::write_json(list(
  plain = points(admit ~ gre + gpa + rank, gpa = gpa),
  curved = points(admit ~ log(gre) + rcs(gpa, c(2.6, 3, 3.4, 3.7, 3.95)) + rank, gpa = gpa),
  by_level = points(admit ~ gre + gpa * rank, gpa = gpa),
  by_number = points(admit ~ gre * gpa + rank, interact = list(gpa = c(2.5, 3, 4)))
), "tests/reference/nomogram.json", digits = 10)
