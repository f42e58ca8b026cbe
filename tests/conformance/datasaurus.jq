# The printed values of Datasaurus, as claims.
.datasaurus as $case | {claims: [$case.printed | to_entries[] | {id: .key, data: $case.data, by: $case.groupColumn, reported: {estimate: .value}}
  + if .key == "correlation" then {method: "correlation", formula: "~ x + y"}
    else {method: "summary", variant: .key[:-1], formula: ("~ " + (.key[-1:] | ascii_downcase))} end]}
