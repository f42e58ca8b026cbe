# shellcheck shell=sh
# Each vector's digest and its three encodings. One that is not portable may be refused instead.
vectors=$CORPUS/palomar/digest-vectors.json
get_field() { jq -j ".vectors[$index].$1" "$vectors"; }
assert_encoding() { referee digest input.json --print "$1" >encoded && get_field "$2" | cmp -s - encoded; }

for index in $(jq '.vectors | keys[]' "$vectors"); do
  get_field input >input.json
  status=0
  digest=$(referee digest input.json 2>/dev/null) || status=$?
  if [ "$status" -eq 2 ] && [ "$(get_field portable)" != true ]; then
    echo "ok digest/$(get_field name) is refused"
  elif [ "$digest" = "$(get_field sha256)" ] && assert_encoding canonical canonical && assert_encoding sorted sorted_file && assert_encoding state state_file; then
    echo "ok digest/$(get_field name)"
  else
    echo "FAIL digest/$(get_field name)"
  fi
done
