# shellcheck shell=sh disable=SC2016 # single quotes hold R and jq
# A caveat excuses the number that the other program prints, and no other. R computes that number.

# shellcheck source=tests/e2e/stranger.sh
. "$TEST_ROOT/e2e/stranger.sh"

# assert_only_other_result_is_excused MESSAGE KEYS FIELD R_CODE: R_CODE may change the data frame `d`, which is
# then the claim's data, and ends with the other program's value of FIELD. That value must be unverifiable,
# with MESSAGE. $wrong_factor times it, and that value beside a wrong n, must fail.
assert_only_other_result_is_excused() {
  skip_unless_r_installed
  mkdir s
  (cd s && Rscript -e 'arguments <- commandArgs(TRUE); set.seed(7); file <- "d.csv"
    d <- data.frame(x = rnorm(60), z = rnorm(60), g = c("a", "b", "c"), firm = rep(1:12, each = 5))
    d$y <- d$x + d$z + (d$g == "b") + rnorm(60)
    value <- suppressWarnings(eval(parse(text = arguments[3])))
    if (file == "d.csv") write.csv(d, file, row.names = FALSE, na = "") else saveRDS(d, file)
    reported <- sprintf(if (arguments[2] == "n") "%s: %.0f%s" else "%s: \"%.4e\"%s", arguments[2],
      value * c(1, as.numeric(arguments[4]), 1), c("", "", if (arguments[2] == "n") ", estimate: -999" else ", n: 99999"))
    writeLines(c("claims:", sprintf("- {id: c%d, data: %s, %s, reported: {%s}}", 1:3, file, arguments[1], reported)), "claims.yaml")' \
    "$2" "$3" "$4" "${wrong_factor:-1.07}")
  assert_exit 1 referee verify s --json
  assert_json '[.claims[].verdict] == ["unverifiable", "failed", "failed"]'
  assert_json ".claims[0].explanation | contains(\"$1\")"
}

ols='method: ols, term: x, formula'

test_blank_cells() {
  assert_only_other_result_is_excused 'has blank cells' "$ols: y ~ x + g" estimate \
    'd$g[1:9] <- ""; coef(lm(y ~ x + g, d))[["x"]]'
}

test_a_baseline_that_depends_on_the_locale() {
  assert_only_other_result_is_excused 'capitals do not sort first' 'method: ols, formula: y ~ x + g, term: gb' estimate \
    'value <- coef(lm(y ~ x + g, d))[["gb"]]; d$g[d$g == "c"] <- "C"; value'
}

test_two_caveats_together() {
  assert_only_other_result_is_excused 'is meant. The baseline' 'method: ols, formula: y ~ h + g, term: gb' estimate \
    'd$h <- c("", "u", "v", "u"); value <- coef(lm(y ~ h + g, d))[["gb"]]; d$g[d$g == "c"] <- "C"; value'
}

test_a_label_with_two_spellings() {
  assert_only_other_result_is_excused 'differ only in case' 'method: ols, formula: y ~ x + g, term: gb' estimate \
    'value <- coef(lm(y ~ x + g, d))[["gb"]]; d$g[c(2, 5)] <- "B"; value'
}

test_scaling_after_the_subset() {
  assert_only_other_result_is_excused 'centres or scales' 'method: ols, formula: y ~ scale(x), subset: x > 0' estimate \
    'coef(lm(y ~ scale(x), d[d$x > 0, ]))[[2]]'
}

test_a_total_row() {
  assert_only_other_result_is_excused 'may be a total' "$ols: y ~ x" estimate \
    'value <- coef(lm(y ~ x, d))[["x"]]; d <- cbind(name = c(paste0("row", 1:60), "Total"), rbind(d[c("x", "y")], colSums(d[c("x", "y")]))); value'
}

test_an_ordered_factor_in_an_interaction() {
  assert_only_other_result_is_excused 'is ordered' "$ols: y ~ x * g" estimate \
    'file <- "d.rds"; d$g <- ordered(d$g); coef(lm(y ~ x * g, d))[["x"]]'
}

test_a_factor_with_its_own_baseline() {
  skip_unless_r_installed && mkdir s
  Rscript -e 'set.seed(7); d <- data.frame(x = rnorm(60), g = factor(c("a", "b", "c")), y = rnorm(60))
    contrasts(d$g) <- contr.treatment(levels(d$g), base = 3); saveRDS(d, "s/d.rds")
    writeLines(c("claims:", sprintf("- {id: c%d, data: d.rds, method: ols, formula: y ~ x + g, term: %s, reported: {estimate: \"%.4f\", n: %d}}",
      1:3, c("gb", "gb", "x"), coef(lm(y ~ x + g, d))[["gb"]], c(60, 99999, 60))), "s/claims.yaml")'
  assert_exit 1 referee verify s --json
  # The contrasts explain neither a wrong n nor the estimate of another term.
  assert_json '[.claims[].verdict] == ["unverifiable", "failed", "failed"] and (.claims[0].explanation | contains("contrasts of its own"))'
}

test_blank_cells_together_with_other_degrees_of_freedom() {
  skip_unless_r_installed sandwich
  assert_only_other_result_is_excused 'has blank cells' "$ols: y ~ x + g, cluster: firm" p \
    'd$g[1:9] <- ""; model <- lm(y ~ x + g, d); 2 * pt(-coef(model)[["x"]] / sqrt(sandwich::vcovCL(model, d$firm)[2, 2]), model$df.residual)'
}

test_singletons_that_remain_after_others_are_dropped() {
  assert_only_other_result_is_excused '2 singletons' "$ols: y ~ x | firm + g" n \
    'd$firm[1] <- 99; d$g[c(1, 7)] <- "rare"; 58'
}

test_a_nearly_collinear_regressor() {
  assert_only_other_result_is_excused 'all but collinear' "$ols: y ~ x + z + w" estimate \
    'd$w <- d$x + d$z + 1e-9 * rnorm(60); coef(lm(y ~ x + z + w, d))[["x"]]'
}

test_the_degrees_of_freedom_of_clustered_errors() {
  skip_unless_r_installed sandwich
  assert_only_other_result_is_excused 'more degrees of freedom' "$ols: y ~ x, cluster: firm" p \
    'model <- lm(y ~ x, d); 2 * pt(-coef(model)[["x"]] / sqrt(sandwich::vcovCL(model, d$firm)[2, 2]), 58)'
}

test_zero_weights_in_sandwich() {
  skip_unless_r_installed sandwich
  assert_only_other_result_is_excused '7 rows of weight zero' "$ols: y ~ x, weights: w, vcov: HC1" std_error \
    'd$w <- c(rep(0, 7), runif(53)); sqrt(sandwich::vcovHC(lm(y ~ x, d, weights = w), "HC1")[2, 2])'
}

test_a_cluster_of_zero_weights_in_sandwich() {
  skip_unless_r_installed sandwich
  assert_only_other_result_is_excused 'weight zero' "$ols: y ~ x, weights: w, cluster: firm" std_error \
    'd$w <- c(rep(0, 7), runif(53)); sqrt(sandwich::vcovCL(lm(y ~ x, d, weights = w), d$firm)[2, 2])'
}

test_zero_weights_with_leverages_in_sandwich() {
  skip_unless_r_installed sandwich && wrong_factor=1.5
  assert_only_other_result_is_excused 'weight zero' "$ols: y ~ x, weights: w, vcov: HC3" std_error \
    'd$w <- c(rep(0, 7), runif(53)); sqrt(sandwich::vcovHC(lm(y ~ x, d, weights = w))[2, 2])'
}

test_a_leverage_of_one() {
  wrong_factor=0.05
  assert_only_other_result_is_excused 'leverage of 1' 'method: ols, formula: y ~ g, term: grare, vcov: HC3' std_error \
    'd$g[1] <- "rare"; sigma(lm(y ~ g, d))'
}

test_leverages_after_two_stages() {
  skip_unless_r_installed AER
  assert_only_other_result_is_excused 'after two stages' 'method: iv, formula: y ~ x | z, term: x, vcov: HC3' std_error \
    'd$x <- d$x + d$z; sqrt(sandwich::vcovHC(AER::ivreg(y ~ x | z, data = d), "HC3")[2, 2])'
}

test_r_squared_of_the_second_stage() {
  wrong_factor=0.5
  assert_only_other_result_is_excused 'with instruments' 'method: iv, formula: y ~ x | z, term: x' r_squared \
    'd$x <- d$x + d$z; summary(lm(y ~ fitted(lm(x ~ z, d)), d))$r.squared'
}

test_separated_rows() {
  assert_only_other_result_is_excused 'perfectly' 'method: logit, formula: y ~ x + g, term: x' n \
    'd$y <- ifelse(d$g == "a", 0, rbinom(60, 1, 0.5)); 40'
}

test_type_3_with_the_default_contrasts_of_r() {
  assert_only_other_result_is_excused 'depends on the contrasts' 'method: anova, variant: type-3, formula: y ~ x * g, term: x' statistic \
    'drop1(lm(y ~ x * g, d), ~ x, test = "F")[2, "F value"]'
}

test_type_3_with_an_empty_cell() {
  wrong_factor=1000
  assert_only_other_result_is_excused 'cells are empty' 'method: anova, variant: type-3, formula: y ~ g * h, term: g' statistic \
    'd$h <- ifelse(d$g != "c" & d$firm > 6, "u", "v"); anova(lm(y ~ g * h, d))["g", "F value"]'
}

test_another_type_of_quartile() {
  wrong_factor=1.01
  assert_only_other_result_is_excused 'interpolate quartiles' 'method: summary, variant: q1, formula: ~ x' estimate \
    'quantile(d$x, 0.25, type = 6)'
}

test_the_exact_p_of_a_rank_correlation() {
  assert_only_other_result_is_excused 'exact p' 'method: correlation, variant: spearman, formula: ~ x + y' p \
    'd <- d[1:8, ]; cor.test(d$x, d$y, method = "spearman")$p.value'
}

test_the_edgeworth_p_of_a_rank_correlation() {
  assert_only_other_result_is_excused 'exact p' 'method: correlation, variant: spearman, formula: ~ z + y, alternative: greater' p \
    'd <- d[1:25, ]; cor.test(d$z, d$y, method = "spearman", alternative = "greater")$p.value'
}

test_the_rank_of_three_large_fixed_effects() {
  wrong_factor=2
  assert_only_other_result_is_excused 'three large fixed effects' "$ols: y ~ x | a + b + c" df \
    'd <- data.frame(x = rnorm(22000), y = rnorm(22000), a = 1:1100, b = sample(1100, 22000, TRUE), c = 1:4); d$c <- sample(d$c); 22000 - 2205'
}

test_redundant_levels_of_nested_fixed_effects() {
  # Each firm is in one region, so 3 of the 1 + 12 + 3 parameters that fixest counts are redundant.
  assert_only_other_result_is_excused 'are redundant' "$ols: y ~ x | firm + region" std_error \
    'd$region <- d$firm %% 4; coef(summary(lm(y ~ x + factor(firm), d)))["x", 2] * sqrt((60 - 13) / (60 - 16))'
}

test_redundant_levels_in_a_fit_that_is_refined() {
  # 13 decimals are more than the first fit guarantees, so the effects are expanded into dummies.
  skip_unless_r_installed
  mkdir s
  (cd s && Rscript -e 'set.seed(7); d <- data.frame(x = rnorm(60), y = rnorm(60), firm = 1:12, region = 1:4); write.csv(d, "d.csv")
    row <- coef(summary(lm(y ~ x + factor(firm), d)))["x", ]
    writeLines(sprintf("claims: [{id: c, data: d.csv, method: ols, formula: y ~ x | firm + region, reported: {estimate: %.13f, std_error: %.5f}}]",
      row[1], row[2] * sqrt(47 / 44)), "claims.yaml")')
  assert_exit 1 referee verify s --json
  assert_json '.claims[0] | .verdict == "unverifiable" and (.explanation | contains("are redundant"))'
}

test_a_factor_whose_name_is_part_of_the_term_excuses_nothing() {
  create_study s
  printf '%s\n' y,age,g 1,1,a 2,2,B 4,3,a 4,4,B 5,6,a >s/data.csv
  sed -i 's/crop ~ rain/y ~ age + g/; s/term: rain/term: age/; s/reported: .*/reported: {estimate: "-999"}/' s/claims.yaml
  assert_exit 1 referee verify s --json
  assert_json '.claims[0] | .verdict == "failed" and (.explanation | contains("baseline") | not)'
}

test_clustered_errors_can_count_every_fixed_effect() {
  skip_unless_r_installed sandwich
  mkdir s
  (cd s && Rscript -e 'write.csv(mtcars, "d.csv")
    error <- sqrt(sandwich::vcovCL(lm(mpg ~ wt + factor(gear), mtcars), mtcars$gear)[2, 2])
    writeLines(c("claims:", sprintf("- {id: c%d, data: d.csv, method: ols, formula: mpg ~ wt | gear, cluster: gear, %s reported: {std_error: %.5f}}",
      1:2, c("", "small_sample: dummies,"), error)), "claims.yaml")')
  assert_exit 1 referee verify s --json
  assert_json '.claims[0].would_match_with == ["`small_sample: dummies`"] and .claims[1].mismatched == []'
}
