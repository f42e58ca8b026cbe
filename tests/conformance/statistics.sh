# shellcheck shell=sh
# Each claim against its expected values. 
for case in "$CORPUS"/statistics/*/; do
  referee verify "$case" --json >ledger.json 2>/dev/null || [ $? -eq 1 ]
  jq -r --slurpfile expected "$case/expected.json" --arg case "$(basename "$case")" -f "${0%.sh}.jq" ledger.json
done
