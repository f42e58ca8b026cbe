# A line for each way in which the logged calls depart from the description. A request must have every required
# field. A reply may leave fields out, as the stand-in does, but may have none that GitHub would not send.
def resolved: if type == "object" and has("$ref") then (.["$ref"] | split("/")[1:]) as $path | $api[0] | getpath($path) | resolved else . end;

def faults($schema; $whole; $at):
  . as $value | ($schema | resolved) as $s
  | if $value == null then (select($s.nullable | not) | "\($at) is null")
    elif $s.oneOf or $s.anyOf then (select(all(($s.oneOf // $s.anyOf)[]; . as $one | [$value | faults($one; $whole; $at)] != []))
      | "\($at) fits no alternative")
    elif $s.allOf then empty
    elif $s.type and ($s.type | sub("integer"; "number")) != type then "\($at) is not of type \($s.type)"
    elif $s.enum and ($s.enum | index([$value]) | not) then "\($at) cannot be \($value)"
    elif type == "array" then (.[] | faults($s.items // {}; $whole; $at + "[]"))
    elif type == "object" then
      (select($whole) | (($s.required // []) - keys)[] | "\($at) lacks \(.)"),
      (keys[] as $key | if $s.properties[$key] then $value[$key] | faults($s.properties[$key]; $whole; "\($at).\($key)")
        elif $s.properties and ($s.additionalProperties | not) then "\($at) has the unknown \($key)" else empty end)
    else empty end;

def body_schema: resolved | .content["application/json"].schema // {};

[inputs | select(.route != "" and (.route | contains("/blob/") | not))]
| (select(length == 0) | "no call was logged"),
  (unique_by([.route, .status, (.query | keys), ([.body, .reply] | [paths | map(strings)] | unique)])[] | . as $call
    | $api[0].paths[.route | split(" ")[1]][.method | ascii_downcase] as $operation
    | (if $operation == null then "is not in the description" else
        (((.query | keys) - [$operation.parameters[]? | resolved | .name])[] | "has the unknown parameter \(.)"),
        (select(.body) | .body | faults($operation.requestBody | body_schema; true; "request")),
        # Any route may answer these two, though few say so.
        (select($operation.responses[.status | tostring] == null and .status != 403 and .status != 404) | "never answers \(.status)"),
        (select(.reply and .status < 300) | .reply | faults($operation.responses[$call.status | tostring] | body_schema; false; "reply"))
      end) | "     | \($call.route): \(.)")
