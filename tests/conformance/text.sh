# shellcheck shell=sh
# Each sentence gives the listed results, with the same numbers and the same consistency, and no others.
cases=$CORPUS/text/reported-statistics.json
mkdir sentences
for id in $(jq -r '.[] | arrays[].id' "$cases"); do jq -r --arg id "$id" '.[] | arrays[] | select(.id == $id).text' "$cases" >"sentences/$id"; done
(cd sentences && referee scan --json -- *) | jq -r --slurpfile cases "$cases" '
  def near($a; $b): $a == $b or ($a != null and $b != null and ($a - $b | fabs) <= 1e-9 * $b);
  def fields: {test, df, n, statistic_relation, statistic, p_relation, p, estimate, std_error, tails, consistent, changes_significance};
  .results as $found | $cases[0][] | arrays[] | . as {$id, $results} | ($found | map(select(.paper == $id))) as $actual
  | if ($actual | map(fields)) == ($results | map(fields)) and all([$actual, $results] | transpose[]; near(.[0].p_min; .[1].p_min) and near(.[0].p_max; .[1].p_max))
    then "ok text/\($id)" else "FAIL text/\($id): \($actual | map(del(.where)) | tojson)" end'
