# The covariance for clusters outside a survey, from its definition: the sandwich, widened in each
# direction in which Mancl and DeRouen's one-step jackknife is wider.
few_cluster_vcov <- function(fit, cluster) {
  x <- model.matrix(fit)
  variances <- fit$prior.weights * fitted(fit) * (1 - fitted(fit))
  residuals <- fit$prior.weights * (fit$y - fitted(fit))
  information <- crossprod(x, x * variances)
  moves <- t(sapply(split(seq_len(nrow(x)), cluster), function(own) {
    solve(crossprod(x[-own, ], x[-own, ] * variances[-own]), residuals[own] %*% x[own, ] |> drop())
  }))
  plain <- sandwich::vcovCL(fit, cluster = cluster, type = "HC0")
  root <- chol(information)
  excess <- eigen(root %*% (crossprod(moves) - plain) %*% t(root), symmetric = TRUE)
  axes <- solve(root, excess$vectors)
  plain + axes %*% (pmax(excess$values, 0) * t(axes))
}
