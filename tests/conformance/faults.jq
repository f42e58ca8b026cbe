# Prints one line for a case.json, given $name, $exit_code, and the command's output in $result and $round_trip.
def count_claims(verdicts): [.claims[]? | select(.verdict | IN(verdicts))] | length;
def count_passing: count_claims("reproduced", "regenerated", "fragile");
def list_results: .results // .paper.results // [];
def count_inconsistent: [list_results[] | select(.consistent == false)] | length;
def contains_text($text): any(.. | strings; contains($text));
def parse_estimate: tostring | sub("−"; "-") | tonumber? // null;

# Emits what was found if the check `$key` fails on the input, and nothing if it passes.
def check($key; $expected):
  if $key == "verdicts" then .verdict | select(IN($expected[]) | not)
  elif $key == "min_holding" then count_passing | select(. < $expected)
  elif $key == "max_holding" then count_passing | select(. > $expected)
  elif $key == "min_failed" then count_claims("failed") | select(. < $expected)
  elif $key == "min_results" then list_results | length | select(. < $expected)
  elif $key == "min_inconsistent" then count_inconsistent | select(. < $expected)
  elif $key == "max_inconsistent" then count_inconsistent | select(. > $expected)
  elif $key == "estimates" then [list_results[].estimate | parse_estimate] | select(($expected | map(tonumber)) - . != [])
  elif $key == "mentions" then select([.fixes, list_results] | contains_text($expected) | not) | .fixes
  elif $key == "summary_mentions" then [.summary, .fixes] | select(contains_text($expected) | not)
  elif $key == "omits" then .fixes | select(contains_text($expected))
  elif $key == "not_failed_or_explained" then
    [.claims[]? | select(.verdict == "failed" and .would_match_with == []) | .id] | select($expected and . != [])
  elif $key == "round_trip" then [.verdict, $round_trip[0].verdict] | select($expected and .[0] != .[1])
  elif $key == "exit_code" then $exit_code | select(. != $expected)
  else "an unknown check" end;

($result[0] // {error: {summary: "it printed no JSON"}}) as $output
| [if $output.error and .exit_code == null then "exit code \($exit_code): \($output.error.summary)"
   else del(.command, .expected) | to_entries[] | . as {$key, $value}
     | $output | check($key; $value) | "\($key) is \($value | tojson), found \(tojson[:300])"
   end]
| if . == [] then "ok \($name)" else "FAIL \($name): \(join("; "))" end
