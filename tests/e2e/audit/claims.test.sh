# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters

# judge_claim KEYS REPORTED: one claim on the usual study's data, whose slope is 2.004762 with an error of 0.024724.
judge_claim() {
  [ -d s ] || create_study s
  echo "claims: [{id: c, data: data.csv, $1, reported: {$2}}]" >s/claims.yaml
  referee verify s --json 2>err | jq '.claims[0] // .' >out
}
slope='method: ols, formula: crop ~ rain'
intercept="$slope, term: (Intercept)"

# assert_convention_explains KEYS REPORTED DECLARATION: it fails until that is declared, and then matches.
assert_convention_explains() {
  judge_claim "$1" "$2"
  assert_json ".verdict == \"failed\" and (.would_match_with | index(\"\`$3\`\")) and (.explanation | contains(\"$3\"))"
  judge_claim "$1, $3" "$2"
  assert_json '.mismatched == [] and .verdict != "unverifiable" and .verdict != null'
}

test_each_convention_is_explained_and_stands_only_once_declared() {
  assert_convention_explains "$slope" "estimate: 2.004" "rounding: truncate"
  assert_convention_explains "$slope" "std_error: 0.02141" "divisor: n"
  assert_convention_explains "$slope" "std_error: 0.02297" "vcov: HC1"
  assert_convention_explains "$slope" "estimate: 200.5, std_error: 2.5" "scale: 100"
  assert_convention_explains "$slope" "ci: '1.957 to 2.053'" "level: 0.9"
  assert_convention_explains "$intercept" "p: 9.9e-05" "alternative: greater"
  assert_convention_explains "$intercept" "p: 9e-16" "distribution: normal"
  assert_convention_explains "method: summary, variant: sd, formula: ~ rain" "estimate: 2.29" "divisor: n"
  assert_convention_explains "method: poisson, formula: round(crop) ~ rain" "estimate: 1.23" "transform: exp"
  judge_claim "$slope" "r_squared: 0.99894"
  assert_json '.would_match_with == ["`adj_r_squared` in place of `r_squared`"]'
}

test_a_flipped_sign_is_explained_and_cannot_be_declared() {
  judge_claim "$slope" "estimate: -2.00, ci: '[-2.07; -1.94]'"
  assert_json '.verdict == "failed" and .would_match_with == [] and (.explanation | contains("Only the sign differs"))'
  judge_claim "$slope, scale: -1" "estimate: -2.00"
  assert_json '.error.code == "claims.invalid"'
}

test_stars_accuse_nobody_until_their_legend_is_declared() {
  judge_claim "$slope" "estimate: 2.00***" && assert_json '.verdict == "reproduced"'
  judge_claim "$slope" "estimate: 2.00**" && assert_json '.verdict == "unverifiable" and (.explanation | contains("legend"))'
  judge_claim "$slope, legend: [5%, 1%]" "estimate: 2.00**" && assert_json '.verdict == "reproduced"'
  judge_claim "$slope, legend: [.1, .05, .01]" "estimate: 2.00, stars: none" && assert_json '.mismatched == ["stars"]'
}

test_an_interval_and_two_degrees_of_freedom_are_read_however_they_are_typed() {
  for ci in '[1.94, 2.07]' "'(1.94, 2.07)'" '1.94-2.07' '1.94–2.07' "'1,94; 2,07'" "'1.94,2.07'"; do
    judge_claim "$slope" "ci: $ci" && assert_json '.verdict == "reproduced" and (.comparisons | length == 2)'
  done
  for df in '[1, 6]' "'1,6'" "'(1, 6)'"; do judge_claim "method: anova, formula: crop ~ rain" "df: $df" && assert_json '.verdict == "reproduced"'; done
}

test_a_key_that_the_method_cannot_honour_is_never_ignored() {
  for keys in "method: t-test, formula: ~ crop, weights: rain" "method: anova, formula: crop ~ rain, vcov: HC1" "$slope, information: observed" \
    "method: correlation, formula: ~ crop + rain, variant: kendall" "method: ols, formula: crop ~ 1 | rain ~ plot"; do
    judge_claim "$keys" "n: 8" && assert_json '.verdict == "unverifiable" and (.explanation | contains("not supported"))'
  done
}

test_an_evidence_manifest_gives_the_data_and_the_model_and_rejects_a_blank() {
  create_study s && rm s/claims.yaml
  echo '{"schemaVersion": "peerproof.evidence-package.v1", "dataset": "data.csv", "outcome": "crop", "predictors": ["rain"], "missingData": "reject"}' >s/peerproof.evidence.json
  assert_exit 1 referee verify s --json
  assert_json '.claims[0] | .verdict == "unverifiable" and .recomputed.n == 8'
  echo 'claims: [{id: c, reported: {estimate: 2.00}}]' >s/claims.yaml
  assert_exit 0 referee verify s
  echo i,9, >>s/data.csv
  assert_exit 1 referee verify s
  assert_contains out "missing on line 10 of data.csv"
  for slip in s/missingData/missingdata/ s/reject/rejected/; do
    cp -RT s slipped && sed -i "$slip" slipped/peerproof.evidence.json && assert_error_code claims.invalid referee verify slipped
  done
}

test_an_evidence_manifest_is_not_held_to_a_coefficient_of_another_term() {
  create_study s && rm s/claims.yaml && echo 'Crops fell with frost (b = -1.50, SE = 0.10).' >s/paper.md
  jq -n '{schemaVersion: "peerproof.evidence-package.v1", dataset: "data.csv", outcome: "crop", predictors: ["rain"],
    claimMapping: {predictor: {paperTerm: "rainfall", column: "rain"}, outcome: {column: "crop"}}}' >s/peerproof.evidence.json
  assert_exit 1 referee verify s --json && assert_json '.verdict == "unverifiable"'
  sed -i s/frost/rainfall/ s/paper.md && assert_exit 1 referee verify s --json && assert_json '.verdict == "failed"'
}

test_three_of_anscombes_four_slopes_are_fragile() {
  assert_exit 0 referee verify "$TEST_ROOT/samples/anscombe-quartet" --json
  assert_json '[.claims[] | select(.verdict != "reproduced") | [.id, .robustness.crossing.kind, .robustness.crossing.line]]
    == [["slope/II", "size", 18], ["slope/III", "size", 26], ["slope/IV", "inestimable", 42]]'
}
