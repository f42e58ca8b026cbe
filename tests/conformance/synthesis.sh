# shellcheck shell=sh
# Each case's steps and synthesis, as a stored review. Its verdict binds, and here so does the rule that it names.
cases=$CORPUS/palomar/synthesis-cases.json
# jq would turn 4.0 into 4, so that spelling is carried through it as text.
sed -E 's/: ([0-9]\.0)(,?)$/: "FLOAT\1"\2/' "$cases" >cases.json
for index in $(jq '.cases | keys[]' cases.json); do
  jq ".cases[$index] | .synthesis + {checks: .steps}" cases.json | sed -E 's/"FLOAT([0-9.]+)"/\1/' >review.json
  found=$(referee check-review review.json --json --rubric "$CORPUS/palomar/$(jq -r .rubric cases.json)" \
    --report "$CORPUS/palomar/$(jq -r .mechanical_report cases.json)" | jq -r '.code // .status')
  jq -r --arg found "$found" ".cases[$index]"' | (if .rule then "review." + (.rule | gsub("-"; "_")) else "pass" end) as $due
    | if $found == $due then "ok synthesis/\(.name)" else "FAIL synthesis/\(.name): \($found), not \($due)" end' cases.json
done
