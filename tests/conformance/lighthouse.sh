# shellcheck shell=sh
# PeerProof's ten-row study, read from its evidence manifest, is fragile, on the row and with the values that it publishes.
expected=$CORPUS/peerproof/expected.json
mkdir -p lighthouse/data && cp "$CORPUS/peerproof/study.csv" lighthouse/data && cp "$CORPUS/peerproof/peerproof.evidence.json" lighthouse
jq '.reported | {claims: [{id: "slope", reported: {estimate: .slope_raw, p: "< \(.p_value_upper_bound)"}}]}' "$expected" >lighthouse/claims.yaml
referee verify lighthouse --json 2>/dev/null |
  jq -r --slurpfile expected "$expected" '$expected[0].robustness as $want | .claims[0].robustness.crossing as $actual
    | if .verdict == "fragile" and $actual.label == $want.removed_observation
        and ($actual.estimate - $want.slope | fabs) < 1e-9 and ($actual.p - $want.p_value | fabs) < 1e-9
      then "ok" else "FAIL" end + " peerproof/lighthouse"'
