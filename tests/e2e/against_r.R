# Writes random data, claims about it, and what R makes of each claim, with all its rows and without each.
set.seed(20270102)
pick <- function(...) sample(list(...), 1)[[1]]

random_data <- function() {
  n <- 2 * sample(20:30, 1)
  d <- data.frame(a = rt(n, 3), b = rnorm(n), w = rexp(n) + 0.1, g = sample(rep_len(c("p", "q", "r"), n)),
                  k = sample(rep_len(c(2, 10, 30), n)), flag = rep_len(c(TRUE, FALSE), n), firm = sample(rep_len(1:9, n)),
                  year = sample(2001:2005, n, TRUE), z = rnorm(n))
  d$x <- d$z + 0.5 * d$b + rnorm(n)
  d$y <- 0.4 * d$a + 0.4 * d$b + 0.3 * d$x + rnorm(n) * (1 + abs(d$b) / 2)
  d$event <- rbinom(n, 1, plogis(0.7 * d$b))
  d$count <- rpois(n, d$w * exp(0.5 + 0.3 * d$b))
  d
}

tested <- function(estimate, error, df) {
  c(estimate = estimate, std_error = error, p = 2 * pt(-abs(estimate / error), df),
    ci_low = estimate - qt(0.975, df) * error, ci_high = estimate + qt(0.975, df) * error)
}

# Clustered errors are scaled as the manual says; `nested` is how many parameters lie within the clusters.
term_test <- function(model, term, errors, rows, nested = 0) {
  df <- if (inherits(model, "glm") && !startsWith(model$family$family, "quasi")) Inf else model$df.residual
  if (!errors %in% c("firm", "firm + year")) {
    variance <- if (errors == "iid") vcov(model) else sandwich::vcovHC(model, errors)
  } else {
    ways <- rows[strsplit(errors, " + ", fixed = TRUE)[[1]]]
    count <- min(lengths(lapply(ways, unique)))
    variance <- sandwich::vcovCL(model, ways, "HC0", cadjust = FALSE) * count / (count - 1) * (nrow(rows) - 1) / (model$df.residual + nested)
    if (is.finite(df)) df <- count - 1
  }
  tested(coef(model)[[term]], sqrt(variance[term, term]), df)
}
errors_key <- function(errors) if (startsWith(errors, "firm")) list(cluster = errors) else list(vcov = errors)
any_errors <- function() pick("iid", "HC0", "HC1", "HC2", "HC3", "HC4", "firm", "firm + year")

# Each gives the claim's keys, and a function from rows to R's values.
cases <- list(
  ols = function(d) {
    formula <- pick("y ~ a", "y ~ a + b + g", "y ~ a * g", "y ~ 0 + g + a", "log(w) ~ I(a^2) + a:b", "y ~ (a + b + flag)^2", "y ~ g / a",
                    "y ~ a + factor(k) - 1", "y ~ b + g:flag + flag", 'y ~ b + relevel(factor(g), ref = "r")', "y ~ poly(b, 3, raw = TRUE)",
                    "y ~ pmin(a, 1) + log(w, 2) + offset(b)", 'y ~ factor(k, levels = c(30, 2, 10)) + ifelse(b > 0, "up", "down")')
    errors <- any_errors()
    weighted <- runif(1) < 0.3
    fit <- function(rows) lm(as.formula(formula), rows, weights = if (weighted) w)
    term <- sample(names(coef(fit(d))), 1)
    list(c(method = "ols", formula = formula, term = term, errors_key(errors), weights = if (weighted) "w"), function(rows) {
      model <- fit(rows)
      c(term_test(model, term, errors, rows), if (!grepl("offset", formula)) c(r_squared = summary(model)$r.squared, adj_r_squared = summary(model)$adj.r.squared))
    })
  },
  absorbed = function(d) {
    effects <- pick("firm", c("firm", "year"), c("year", "g", "firm"))
    errors <- pick("iid", "HC1", "HC3", "firm")
    weighted <- runif(1) < 0.5
    list(c(method = "ols", formula = paste("y ~ a + b |", paste(effects, collapse = " + ")), term = "b", errors_key(errors), weights = if (weighted) "w"),
         function(rows) {
           model <- lm(reformulate(c("a", "b", sprintf("factor(%s)", effects)), "y"), rows, weights = if (weighted) w)
           c(term_test(model, "b", errors, rows, 8), r_squared = summary(model)$r.squared)
         })
  },
  iv = function(d) {
    errors <- pick("iid", "HC0", "HC1", "firm")
    formula <- pick("y ~ a + g | x ~ z + b", "y ~ a | g | x ~ z + b", "y ~ a + g + x | a + g + z + b")
    list(c(method = "iv", formula = formula, term = "x", errors_key(errors), weights = "w"), function(rows) {
      second <- lm(y ~ a + g + x, transform(rows, x = fitted(lm(x ~ a + g + z + b, rows, weights = w))), weights = w)
      second$residuals <- rows$y - predict(second, rows)
      term_test(second, "x", errors, rows)
    })
  },
  glm = function(d) {
    method <- pick("logit", "probit", "poisson")
    formula <- if (method == "poisson") "count ~ b + flag + offset(log(w))" else "event ~ b + z"
    errors <- pick("iid", "HC0", "HC1", "HC3", "firm")
    is_quasi <- runif(1) < 0.4
    family <- get(paste0(if (is_quasi) "quasi", if (method == "poisson") "poisson" else "binomial"))(if (method == "poisson") "log" else method)
    if (is_quasi) errors <- pick("iid", "iid", "HC1")
    list(c(method = method, formula = formula, term = "b", errors_key(errors), dispersion = if (is_quasi) "estimated"), function(rows) {
      fit <- function(start) glm(as.formula(formula), family, rows, start = start, epsilon = 1e-15, maxit = 99)
      # R's errors are those of the iteration before its last.
      term_test(fit(coef(fit(coef(fit(NULL))))), "b", errors, rows)
    })
  },
  t_test = function(d) {
    variant <- pick("welch", "pooled", "paired")
    list(list(method = "t-test", variant = variant, formula = if (variant == "paired") "~ y + b" else "y ~ event"), function(rows) {
      test <- if (variant == "paired") t.test(rows$y, rows$b, paired = TRUE) else t.test(y ~ event, rows, var.equal = variant == "pooled")
      c(tested(test$statistic[[1]] * test$stderr, test$stderr, test$parameter[[1]]), df = test$parameter[[1]])
    })
  },
  correlation = function(d) {
    variant <- pick("pearson", "spearman")
    list(list(method = "correlation", variant = variant, formula = "~ count + b"), function(rows) {
      test <- cor.test(rows$count, rows$b, method = variant, exact = FALSE)
      c(estimate = test$estimate[[1]], p = test$p.value, ci_low = test$conf.int[1], ci_high = test$conf.int[2])
    })
  },
  chi_square = function(d) {
    variant <- pick("plain", "yates")
    other <- pick("I(b > 0)", "g")
    list(list(method = "chi-square", variant = variant, formula = paste("~ event +", other)), function(rows) {
      test <- suppressWarnings(chisq.test(rows$event, eval(str2lang(other), rows), correct = variant == "yates"))
      c(statistic = test$statistic[[1]], df = test$parameter[[1]], p = test$p.value)
    })
  },
  anova = function(d) {
    type <- pick(1, 2, 3)
    term <- pick("g", "flag", "b", "g:flag")
    list(list(method = "anova", variant = type, formula = "y ~ b + g * flag", term = term), function(rows) {
      full <- lm(y ~ b + g * flag, rows, contrasts = list(g = contr.sum, flag = contr.sum))
      within <- if (type == 2 && term %in% c("g", "flag")) lm(y ~ b + g + flag, rows) else full
      row <- if (type == 1) anova(full)[term, 1:2] else drop1(within, term)[term, 1:2]
      statistic <- row[[2]] / row[[1]] / summary(full)$sigma^2
      c(statistic = statistic, df = row[[1]], df2 = full$df.residual, p = pf(statistic, row[[1]], full$df.residual, lower.tail = FALSE))
    })
  },
  summary = function(d) {
    variant <- pick("mean", "sd", "var", "median", "max", "sum")
    list(list(method = "summary", variant = variant, formula = "~ a"), function(rows) c(estimate = get(variant)(rows$a)))
  }
)

claims <- "claims:"
expected <- character()
for (name in rep(names(cases), c(36, 14, 8, 12, 9, 6, 6, 12, 7))) {
  d <- random_data()
  d$y[sample(nrow(d), 2)] <- NA
  file <- sprintf("%d.csv", length(claims))
  if (runif(1) < 0.5) write.csv(d, file, row.names = FALSE) else write.csv2(d, file)
  case <- cases[[name]](na.omit(d))
  keys <- c(case[[1]], subset = if (runif(1) < 0.2) '!is.na(y) & (b > -1 | g %in% c("p", "q"))' else "!is.na(y)")
  d <- d[eval(str2lang(keys$subset), d), ]
  all <- suppressWarnings(case[[2]](d))
  without <- suppressWarnings(as.data.frame(do.call(rbind, lapply(seq_len(nrow(d)), function(row) case[[2]](d[-row, ])))))
  # A variance clustered two ways may be negative.
  if (anyNA(all) || anyNA(without)) next
  all <- as.list(all)
  is_significant <- isTRUE(all$p < 0.05)
  fragile <- any((without$p < 0.05) != is_significant)
  if (!is.null(all$estimate)) {
    fragile <- fragile || (is_significant && any(abs(without$estimate - all$estimate) >= 0.2 * max(abs(all$estimate), all$std_error)))
    all <- c(all, loo_min = min(without$estimate), loo_max = max(without$estimate))
  }
  claims <- c(claims, sprintf("- {id: %s-%d, data: %s, %s, reported: {n: %d}}", name, length(claims), file,
                              paste(sprintf("%s: '%s'", names(keys), unlist(keys)), collapse = ", "), nrow(d)))
  expected <- c(expected, sprintf('{"fragile": %s, "values": {%s}}', tolower(fragile), paste(sprintf('"%s": %.17g', names(all), unlist(all)), collapse = ", ")))
}
writeLines(claims, "claims.yaml")
writeLines(c("[", paste(expected, collapse = ",\n"), "]"), "expected.json")
