def to_seven_digits($ours; $theirs): $ours != null and ($ours - $theirs | fabs) <= 5e-7 * ($theirs | fabs);

.claims[]
| $expected[0][.id] as $want
| (.recomputed + .robustness) as $ours
| [$want | to_entries[] | select(.value | type == "number") | select(.key != "digits_in_r") | select(to_seven_digits($ours[.key]; .value) | not) | .key] as $differing
| "\($case)/\(.id)" as $name
| if $differing == [] and .verdict != "unverifiable" and (.verdict != "failed") == $want.matches_printed
    and (.mismatched | sort) == ($want.mismatched // [] | sort) then
    "ok \($name)"
  else
    "FAIL \($name): \(.verdict), differing in \($differing): \(.explanation)"
  end
