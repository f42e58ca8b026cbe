# shellcheck shell=sh disable=SC2016 # single quotes hold R and jq

# shellcheck source=tests/e2e/stranger.sh
. "$TEST_ROOT/e2e/stranger.sh"

# R fits each model, and refits it without each row.
test_seeded_random_models_agree_with_r() {
  skip_unless_r_installed sandwich
  mkdir s
  (cd s && Rscript "$TEST_ROOT/e2e/against_r.R")
  referee verify s --json >ledger.json 2>err || true
  jq -s '[.[0].claims, .[1]] | transpose | map({actual: .[0], r: .[1]})' ledger.json s/expected.json >both.json
  assert_json 'length > 100 and (map(select(.r.fragile)) | length > 20 and length < 80)' both.json
  jq 'def near($a; $b): $a != null and ($a - $b | fabs) <= 2e-7 * ($b | fabs) + 1e-12;
    map(. as {$actual, $r} | ($actual.recomputed + $actual.robustness) as $values
      | {id: $actual.id, why: $actual.explanation, wrong: [$r.values | to_entries[] | select(near($values[.key]; .value) | not) | . + {actual: $values[.key]}]}
      | select(.wrong != [] or $actual.verdict != (if $r.fragile then "fragile" else "reproduced" end)))' both.json >differing.json
  assert_json '. == []' differing.json
}

test_ties_round_as_in_r_and_its_r_squared_with_an_offset_is_not_blamed() {
  skip_unless_r_installed
  mkdir s && cd s || exit
  Rscript -e 'set.seed(1); d <- data.frame(x = round(rnorm(20000, 0, 30), 3), w = round(runif(20000, 0, 90), 2)); d$y <- round(d$x + d$w + rnorm(20000, 0, 9), 2)
    for (k in -1:2) d[[paste0("r", k + 1)]] <- round(if (k < 0) round(d$x) else if (k < 2) d$y else d$x, k)
    write.csv(d, "d.csv", row.names = FALSE); m <- summary(lm(y ~ x + offset(w), d))
    cat("claims:\n", sprintf("- {id: offset, data: d.csv, method: ols, formula: y ~ x + offset(w), term: x, reported: {estimate: %.4f, r_squared: %.4f}}\n", coef(m)[2, 1], m$r.squared),
      "- {id: ties, data: d.csv, method: ols, formula: y ~ x, term: x, reported: {n: 20000},\n",
      "   subset: \"round(round(x), -1) == r0 & round(y) == r1 & round(y, 1) == r2 & round(x, 2) == r3\"}\n", sep = "", file = "claims.yaml")'
  cd .. || exit
  referee verify s --json >out 2>err || true
  assert_json '.claims[1].recomputed.n == 20000 and .claims[0].verdict != "failed" and .claims[0].mismatched - ["r_squared"] == []'
}

test_every_format_gives_what_r_does() {
  skip_unless_r_installed haven openxlsx
  mkdir s && cd s || exit
  Rscript -e 'set.seed(1); d <- data.frame(x = round(rnorm(60), 2), g = sample(c("é", "b"), 60, TRUE), code = sample(1:2, 60, TRUE))
    d$y <- d$x + (d$g == "b") + rnorm(60); d$y[3] <- NA; d$f <- factor(d$g, c("é", "b"))
    cat(sprintf("%.9f", coef(lm(y ~ x + I(g == "b"), d))[[3]]), file = "slope")
    saveRDS(d, "d.rds"); other <- data.frame(z = 1); save(other, d, file = "d.RData")
    book <- openxlsx::write.xlsx(list(Notes = other, Data = d), "d.xlsx", startRow = 3, startCol = 2)
    openxlsx::writeData(book, "Data", "Table 1"); openxlsx::saveWorkbook(book, "d.xlsx", overwrite = TRUE)
    openxlsx::write.xlsx(list(Old = transform(d, y = 0), New = d), "twice.xlsx")
    d$y[3] <- haven::tagged_na("a"); haven::write_dta(d, "d.dta"); haven::write_dta(d, "other.dta", version = 15)
    haven::write_dta(d[rep(1:60, 1000), ], "long.dta")
    d$y <- haven::labelled_spss(replace(d$y, 3, -99), na_values = -99); haven::write_sav(d, "d.sav")'
  print_claim() { echo "- {id: $1, data: ${1%:*}, method: ols, formula: 'y ~ x + ${2:-I(g == \"b\")}', term: '${3:-I(g == \"b\")TRUE}', reported: {estimate: $(cat slope)}${4:-}}"; }
  head -c 900 d.dta >cut.dta && echo text >not.xlsx && echo text >not.rds
  {
    echo claims:
    for file in d.rds d.RData d.xlsx d.dta long.dta d.sav; do print_claim $file; done
    print_claim d.rds:levels f fb
    print_claim d.dta:labels 'as_factor(f)' 'as_factor(f)b'
    print_claim other.dta 'factor(f)' 'factor(f)2'
    print_claim twice.xlsx:named '' '' ', table: new'
    for file in twice.xlsx cut.dta not.xlsx not.rds; do print_claim $file; done
  } >claims.yaml
  cd .. && assert_exit 1 referee verify s --json
  assert_json '.claims[:10] | all(.mismatched == [] and .basis == "data" and .rows.incomplete * 60 == .rows.in_file)'
  assert_json '.claims[10:] | all(.verdict == "unverifiable") and (map(.explanation) | (.[0] | contains("`table`")) and all(.[1:][]; test("cannot (be )?(read|unpacked)")))'
}

test_profile_intervals_pseudo_r_squared_and_separation_agree_with_r() {
  skip_unless_r_installed
  mkdir s && cd s || exit
  Rscript -e 'set.seed(2); d <- data.frame(x = rnorm(80), rare = rep(0:1, c(76, 4)), n = 5); d$y <- pmax(rbinom(80, 1, plogis(d$x)), d$rare); d$s <- rbinom(80, 5, plogis(d$x))
    write.csv(d, "d.csv"); fit <- function(f, rows = d) glm(f, binomial, rows, epsilon = 1e-14); m <- fit(y ~ x)
    drop <- function(b) deviance(fit(y ~ offset(b * x), cbind(d, b = b))) - deviance(m) - qchisq(0.95, 1)
    limits <- sapply(c(-3, 3), function(side) uniroot(drop, coef(m)[[2]] + c(0, side), tol = 1e-10)$root)
    quasi <- suppressMessages(confint(glm(cbind(s, n - s) ~ rare, quasibinomial, d), "rare"))
    claim <- function(id, formula, term, more) sprintf("- {id: %s, data: d.csv, method: logit, formula: \"%s\", term: %s, %s}", id, formula, term, more)
    writeLines(c("claims:",
      claim("profile", "y ~ x", "x", sprintf("transform: exp, reported: {ci: [%.5f, %.5f]}", exp(limits[1]), exp(limits[2]))),
      claim("mcfadden", "y ~ x", "x", sprintf("reported: {pseudo_r_squared: %.8f}", 1 - deviance(m) / m$null.deviance)),
      claim("trials", "cbind(s, n - s) ~ x", "x", sprintf("reported: {std_error: %.6f}", sqrt(vcov(fit(cbind(s, n - s) ~ x))[2, 2]))),
      claim("quasi", "cbind(s, n - s) ~ rare", "rare", sprintf("dispersion: estimated, interval: profile, reported: {ci: [%.2f, %.2f]}", quasi[1], quasi[2])),
      claim("beside", "y ~ x + rare", "x", sprintf("reported: {estimate: %.7f}", coef(fit(y ~ x, d[1:76, ]))[[2]])),
      claim("separated", "y ~ x + rare", "rare", "reported: {estimate: 17.2}"),
      claim("wholly", "I(x > 0) ~ x", "x", "reported: {estimate: 900}")), "claims.yaml")'
  cd .. && assert_exit 1 referee verify s --json
  assert_json '.claims | .[0].would_match_with == ["`interval: profile`"] and all(.[1:5][]; .mismatched == [] and .verdict != "unverifiable")
    and all(.[5:][]; .verdict == "unverifiable" and .recomputed.estimate == null and (.explanation | contains("separation")))'
}

test_text_dates_and_other_programs_habits_neither_pass_nor_accuse() {
  skip_unless_r_installed haven sandwich
  mkdir s && cd s || exit
  Rscript -e 'd <- transform(mtcars, day = as.Date("2020-05-01") + 1:32 * 5, code = c("01", "1", "NA", "06"))
    haven::write_dta(d, "d.dta"); write.csv(d, "d.csv"); write.csv(rbind(mtcars, Total = colSums(mtcars)), "total.csv")
    slope <- function(formula, rows = d) coef(lm(formula, rows))[["wt"]]
    claim <- function(id, data, keys, ...) sprintf(paste0("- {id: %s, data: %s, ", keys, "}"), id, data, ...)
    m <- lm(mpg ~ wt, d); t <- coef(m)[[2]] / sqrt(sandwich::vcovCL(m, d$carb)[2, 2])
    writeLines(c("claims:",
      claim("codes", "d.dta", "method: ols, formula: mpg ~ wt | code, reported: {estimate: %.5f, n: 32}", slope(mpg ~ wt + code)),
      claim("zero", "d.csv", "method: ols, formula: mpg ~ wt, subset: code != \"06\", reported: {n: 16}"),
      claim("profile", "d.csv", "method: logit, formula: am ~ wt, transform: exp, interval: profile, reported: {ci: [0.00045, 0.16]}"),
      claim("date", "d.dta", "method: ols, formula: mpg ~ wt, subset: day >= \"2020-06-01\", reported: {n: 32}"),
      claim("total", "total.csv", "method: ols, formula: mpg ~ wt, reported: {estimate: %.3f}", slope(mpg ~ wt)),
      claim("singletons", "d.csv", "method: ols, formula: mpg ~ wt | carb, reported: {n: 30}"),
      claim("df", "d.csv", "method: ols, formula: mpg ~ wt, cluster: carb, reported: {p: %.1e}", 2 * pt(t, 30)),
      claim("wrong", "d.csv", "method: ols, formula: mpg ~ wt | carb, cluster: carb, reported: {estimate: -1.00}")), "claims.yaml")'
  cd .. && assert_exit 1 referee verify s --json
  assert_json '.claims | all(.[:3][]; .mismatched == [] and .verdict != "unverifiable") and all(.[3:7][]; .verdict == "unverifiable") and .[7].verdict == "failed"'
}

test_a_label_typed_two_ways_is_named_and_fails_nobody() {
  mkdir s && printf '%s\n' 'claims: [{id: a, data: d.csv, method: ols, formula: y ~ x | town, reported: {estimate: "2.14"}}]' >s/claims.yaml
  write_towns() { printf 'y,x,town\n1,1,Zoé\n2,2,Zoé\n4,3,Zoé\n9,4,%b\n2,1,Ely\n3,2,Ely\n4,3,Ely\n' "$1" >s/d.csv; }
  write_towns Zoé && assert_exit 0 referee verify s
  for twin in ZOÉ 'Zoe\0314\0201'; do
    write_towns "$twin" && assert_exit 1 referee verify s --json
    assert_json '.verdict == "unverifiable" and (.claims[0].explanation | contains("In `town`"))'
  done
}
