# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters
# The paper truncates, so that 20 of its 65 numbers match until that is declared, and then all do.
jq -f "$TESTS/conformance/datasaurus.jq" "$CORPUS/peerproof/printed-values.json" >nearest.yaml
jq '.rounding = "truncate"' nearest.yaml >truncate.yaml

check_case() {
  referee verify "$CORPUS/peerproof" --claims "$1.yaml" --json >ledger.json 2>/dev/null || true
  jq -r --arg pictures "$(grep -c 'id="claim-correlation.*aria-label="y against x"' "$(jq -r .report ledger.json)")" \
    "if \$pictures == \"13\" and $2 then \"ok\" else \"FAIL\" end + \" peerproof/datasaurus-$1: \(.summary)\"" ledger.json
}
check_case nearest '.counts.failed == 45 and (.summary | contains("20 of 65 match as declared; 65 of 65 would with `rounding: truncate`"))'
check_case truncate '.counts.reproduced == 65'
