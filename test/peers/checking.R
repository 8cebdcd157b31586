# The values of test/sql/checking.sql that it does not work out in SQL.
source("test/peers/common.R")
persons <- answers_of("checking", "grp")
x <- persons$x
types <- rep(c("2PL", "graded"), c(6, 2))
pooled <- mirt(x, 1, types, TOL = 1e-8, verbose = FALSE)
groups <- multipleGroup(x, 1, persons$grp, itemtype = types, TOL = 1e-8, verbose = FALSE,
                        invariance = c(colnames(x), "free_means", "free_variances"))

confirm("S-X2", itemfit(pooled)$S_X2, c(5.3, 3.2, 6.6, 2.0, 5.7, 8.7, 20.8, 7.0), 1)
confirm("its df", itemfit(pooled)$df.S_X2, c(7, 7, 7, 7, 7, 6, 11, 11), 0)
fits <- list(M2(pooled), M2(pooled, type = "C2"), M2(groups))
confirm("M2*, C2, and M2* with groups", sapply(fits, `[[`, 1), c(23.8, 24.0, 68.3), 1)
confirm("their df", sapply(fits, `[[`, "df"), c(18, 20, 52), 0)
# mirt averages the RMSEA over groups in another way; see docs/reference.md.
confirm("their RMSEA", sapply(fits, `[[`, "RMSEA") * sqrt(c(1, 1, 2)), c(0.018, 0.014, 0.025), 3)
confirm("without groups, the upper limit, SRMSR and CFI", sapply(fits[1:2], function(f) unlist(f[c("RMSEA_95", "SRMSR", "CFI")])),
        c(0.035, 0.022, 0.997, 0.032, 0.022, 0.998), 3)

# With groups, from the definitions. Independent items have the statistic n r^2 for each pair in each group.
each <- lapply(1:2, extract.group, x = groups)
observed <- lapply(split(as.data.frame(x), persons$grp), function(part) cor(part)[lower.tri(diag(8))])
implied <- lapply(each, function(model) {
    z <- seq(-6, 6, 0.05)
    weight <- dnorm(z) / sum(dnorm(z))
    latent <- coef(model, simplify = TRUE)
    moment <- function(power) sapply(1:8, function(i) {
        p <- probtrace(extract.item(model, i), matrix(latent$means[1] + sqrt(latent$cov[1]) * z))
        p %*% seq_len(ncol(p))^power
    })
    products <- crossprod(moment(1) * sqrt(weight))
    diag(products) <- colSums(moment(2) * weight)
    cov2cor(products - tcrossprod(colSums(moment(1) * weight)))[lower.tri(products)]
})
statistic <- fits[[3]][[1]]
noncentrality <- uniroot(function(ncp) pchisq(statistic, 52, ncp) - 0.05, c(0, 200))$root
confirm("with groups, the upper limit, SRMSR and CFI",
        c(sqrt(noncentrality / 52 / 499), sqrt(mean((unlist(observed) - unlist(implied))^2)),
          1 - (statistic - 52) / (500 * sum(unlist(observed)^2) - 56)), c(0.040, 0.042, 0.991), 3)

# mirt has no full M2 for graded items.
estimates <- lapply(coef(pooled)[1:8], function(item) item[, grep("^(a1|d)", colnames(item))])
confirm("M2", limited_information(sweep(x, 2, apply(x, 2, min)), unlist(estimates), function(parameters, theta)
    lapply(relist(parameters, estimates), function(v) -t(diff(t(cbind(1, plogis(outer(v[1] * theta, v[-1], "+")), 0))))), "M2"), 42.3, 1)

# Marginal, empirical and alpha, over some of a model's groups, which are of equal size.
reliability <- function(models, scores, rows) {
    z <- seq(-6, 6, 0.05)
    latent <- sapply(models, function(m) unlist(coef(m, simplify = TRUE)[c("means", "cov")]))
    error <- sapply(seq_along(models), function(g)
        weighted.mean(1 / (testinfo(models[[g]], latent[1, g] + sqrt(latent[2, g]) * z) + 1 / latent[2, g]), dnorm(z)))
    c(1 - mean(error) / mean(latent[2, ] + (latent[1, ] - mean(latent[1, ]))^2), empirical_rxx(scores[rows, ]),
      8 / 7 * (1 - sum(apply(x[rows, ], 2, var)) / var(rowSums(x[rows, ]))))
}
scores <- fscores(groups, full.scores.SE = TRUE)
confirm("reliability", reliability(list(pooled), fscores(pooled, full.scores.SE = TRUE), TRUE), c(0.750, 0.757, 0.750), 3)
confirm("with groups", reliability(each, scores, TRUE), c(0.762, 0.767, 0.750), 3)
confirm("in group a", reliability(each[1], scores, persons$grp == "a"), c(0.732, 0.738, 0.733), 3)
confirm("in group b", reliability(each[2], scores, persons$grp == "b"), c(0.708, 0.714, 0.703), 3)

# TAM's mean squares, averaged over the posteriors of a partial credit model.
partial <- TAM::tam.mml(sweep(x, 2, apply(x, 2, min)), verbose = FALSE,
                        control = list(nodes = seq(-8, 8, 0.2), conv = 1e-8, convD = 1e-9, maxiter = 5000))
squares <- TAM::msq.itemfit(partial)$itemfit
confirm("infit", squares$Infit, c(1.080, 1.031, 0.996, 0.975, 0.949, 0.951, 1.041, 0.994), 3)
confirm("outfit", squares$Outfit, c(1.206, 1.060, 0.983, 0.958, 0.916, 0.879, 1.040, 0.983), 3)
