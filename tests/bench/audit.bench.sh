# shellcheck shell=sh

echo '{"a": 1}' >small.json
measure "Start a tool without Git (digest)" 100 "$BUILD/tools/digest small.json" true
measure "Run \`true\` in the sandbox" 50 "referee sandbox -- true" true
measure "Audit the California sample" 20 "referee audit $SAMPLES/california-schools"
measure "Verify the California sample" 50 "referee verify $SAMPLES/california-schools"

mkdir node && cp "$SAMPLES/seedling-growth/trays.csv" node
sed 's/python3, analysis.py/node, fit.js/' "$SAMPLES/seedling-growth/claims.yaml" >node/claims.yaml
cat >node/fit.js <<'NODE'
const rows = require("fs").readFileSync("trays.csv", "utf8").trim().split("\n").slice(1).map((r) => r.split(","));
const sum = (f) => rows.reduce((total, r) => total + f(Number(r[1]), Number(r[2])), 0);
const mean = sum((x) => x) / rows.length;
console.log(sum((x, y) => (x - mean) * y) / sum((x) => (x - mean) ** 2));
NODE
measure "Audit a twelve-row Node study" 20 "referee audit node"
if [ -n "${PEERPROOF:-}" ]; then
  measure "Audit PeerProof's ten-row Node study" 20 "referee audit $PEERPROOF/samples/fragile-study"
  measure "PeerProof: audit its ten-row Node study" 10 "env -C $PEERPROOF node bin/peerproof.js audit samples/fragile-study" true
fi
if [ -n "${CORPUS:-}" ]; then
  jq -f "$TESTS/conformance/datasaurus.jq" "$CORPUS/peerproof/printed-values.json" | jq '.rounding = "truncate"' >dozen.yaml
  measure "Verify Datasaurus" 30 "referee verify $CORPUS/peerproof --claims dozen.yaml"
fi
if [ -n "${PEERPROOF:-}" ]; then
  measure "PeerProof: verify Datasaurus" 10 "env -C $PEERPROOF node bin/peerproof.js verify samples/datasaurus-dozen --scope independent" true
fi
