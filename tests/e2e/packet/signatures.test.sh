# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters; lib.sh sets $id

create_key() { openssl genpkey -algorithm ed25519 -out "$1.pem" && openssl pkey -pubout -in "$1.pem" -out "$1.pub"; }
create_signed_audit() {
  create_key editor && create_study s && assert_exit 0 referee audit s --sign-key editor.pem --json
  packet=$(jq -r .packet out)
}
verify_externally() {
  skip_unless_installed node
  [ -d "$TEST_ROOT/node_modules/@sigstore" ] || skip_unless_installed "@sigstore/core (make build/browser/node_modules)"
  assert_exit "$1" node "$TEST_ROOT/e2e/dsse.js" "$2" "$3"
}
hash_stdin() { sha256sum | cut -c 1-64; }

test_a_signed_audit_replays_elsewhere_under_its_key_alone() {
  create_signed_audit && create_key other
  assert_not_contains .referee "$(sed -n 2p editor.pem)"
  mkdir 'là bas' && tar -C "$packet" -c . | tar -C 'là bas' -x && rm -rf .referee s
  assert_exit 0 referee replay 'là bas' --key editor.pub --json && assert_json '.checked.signature and .signed.except == [] and .verdict == "reproduced"'
  assert_exit 0 referee replay 'là bas' && assert_contains out 'No signature was checked' && assert_contains out 'give --key'
  assert_exit 1 referee replay 'là bas' --key other.pub && assert_contains err signature.other_key
  assert_exit 0 referee replay 'là bas' --key editor.pub --key other.pub && assert_exit 0 referee replay 'là bas' --key other.pub --key editor.pub
  assert_error_code signature.bad_key referee replay 'là bas' --key editor.pem
}

test_a_forgery_that_mends_every_hash_fails_only_under_the_key() {
  create_signed_audit && cp -R "$packet" stripped && cp -R "$packet" added
  tamper_with_packet "$packet" ledger.json '.title = "Another study"' && assert_exit 0 referee replay "$packet"
  assert_exit 1 referee replay "$packet" --key editor.pub && assert_contains err signature.changed && assert_contains err ledger.json
  rm -r stripped/signatures stripped/receipts/sign
  assert_exit 1 referee replay stripped --key editor.pub && assert_contains err signature.absent
  payload=$(jq -r '.payload | @base64d | sub("packet"; "record") | @base64' added/signatures/sign/*)
  tamper_with_packet added "signatures/sign/$(ls added/signatures/sign)" ".payload = \"$payload\""
  assert_exit 1 referee replay added --key editor.pub && assert_contains err signature.other_key
}

test_a_key_that_is_wrong_or_within_the_authors_reach_is_refused_first() {
  create_study s && create_key s/inside && openssl genpkey -algorithm x25519 -out other.pem
  openssl genpkey -algorithm ed25519 -aes256 -pass pass:word -out locked.pem
  for file in other.pem locked.pem s/inside.pub; do assert_error_code signature.bad_key referee audit s --sign-key $file; done
  ln -s s/inside.pem link.pem
  for file in s/inside.pem link.pem; do assert_error_code signature.key_exposed referee audit s --sign-key=$file; done
  [ ! -e .referee ] || fail "a packet was made"
}

test_no_file_can_be_added_to_a_signed_packet() {
  create_key editor && create_study s && assert_exit 0 referee audit s --copy-up-to 1 --sign-key editor.pem --json && packet=$(jq -r .packet out)
  check_added_file() {
    rm -rf copy && cp -R "$packet" copy && mkdir -p "copy/${1%/*}" && echo forged >"copy/$1"
    if [ $# -gt 1 ]; then
      jq --arg name "${1#./}" --arg sum "$(echo forged | hash_stdin)" --arg stage "$2" '.predicate.name = $stage
        | .subject = [{$name, digest: {sha256: $sum}}] | .predicate.byproducts.seal = "0" * 64' copy/receipts/sign/* >receipt
      sed "s/$(printf %064d 0)/$(hash_stdin <receipt)/" receipt >"copy/receipts/$2.json" && assert_exit 0 referee replay copy
    fi
    assert_exit 1 referee replay copy --key editor.pub && assert_contains err "${1#./}"
  }
  check_added_file source/data.csv && check_added_file .scratch-x/report.html && check_added_file signatures/summary.html sign && check_added_file ./merge.json merge
}

test_sign_refuses_an_edited_packet_and_keeps_anothers_signature() {
  create_signed_audit && create_key second && assert_exit 0 referee sign --packet "$packet" --sign-key second.pem
  assert_exit 0 referee sign --packet "$packet" --sign-key editor.pem
  for name in editor second; do assert_exit 0 referee replay "$packet" --key $name.pub; done
  echo >>"$packet/report.html" && assert_error_code packet.digest_mismatch referee sign --packet "$packet" --sign-key editor.pem
}

test_a_private_key_in_a_source_reaches_no_packet_and_no_archive() {
  create_key editor && create_study s && cp editor.pem editor.pub s && secret=$(sed -n 2p editor.pem) && python3 -m zipfile -c s.zip s
  assert_exit 0 referee audit s.zip --sign-key editor.pem && assert_contains err 'Left out editor.pem'
  create_registry && advance_to_registered s && assert_not_contains .referee "$secret"
  assert_equal "$(run_registry_git archive ls-tree --name-only "$(run_registry_git archive tag)" | grep editor)" editor.pub
  printf '%s\n' "$secret" >s/notes.txt && assert_error_code signature.key_exposed referee audit s --sign-key editor.pem && assert_contains err source/notes.txt
}

test_an_audit_that_fails_is_signed_too() {
  create_key editor && create_study s && sed -i 's/"2.00"/"2.10"/' s/claims.yaml
  assert_exit 1 referee verify s --sign-key editor.pem --json
  assert_exit 0 referee replay "$(jq -r .packet out)" --key editor.pub && assert_contains out 'verdict failed'
}

test_envelopes_verify_with_sigstores_encoding_and_nodes_ed25519() {
  create_signed_audit && verify_externally 0 "$packet"/signatures/sign/* editor.pub
  assert_json "any(.subject[]; .name == \"ledger.json\" and .digest.sha256 == \"$(hash_stdin <"$packet/ledger.json")\")"
  create_registry && advance_to_registered s && record=$(cat out)
  verify_externally 1 "$packet"/signatures/sign/* registry/public-key.pem
  verify_externally 0 ".referee/$id/signatures/deliver.json" registry/public-key.pem
  referee status --submission "$id" --json | jq .review_signature >review.dsse && verify_externally 0 review.dsse registry/public-key.pem
  assert_json ".subject == [{name: \"submissions/$id/review.json\", digest: {sha256: \"$(referee digest ".referee/$id/review.json")\"}}]"
  run_registry_git database show "main:signatures/$record.json" >record.dsse && run_registry_git database show main:public-key.pem >published.pem
  verify_externally 0 record.dsse published.pem
  assert_json ".subject[0].digest.sha256 == \"$(run_registry_git database show "main:entries/$record.json" | hash_stdin)\""
}

test_a_registry_signs_what_it_delivers_and_registers() {
  create_registry && advance_to_registered s && create_key other
  assert_equal "$(stat -c %a registry/signing-key.pem)" 600 && assert_not_contains .referee "$(sed -n 2p registry/signing-key.pem)"
  assert_exit 0 referee replay ".referee/$id" --key registry/public-key.pem --json && assert_json '.signed.except | index("merge.json") and (index("review.json") | not)'
  assert_exit 0 referee validate registry/database.git --key registry/public-key.pem && assert_contains out 'sound and signed'
  assert_exit 1 referee validate registry/database.git --key other.pub && assert_contains err signature.other_key
  assert_exit 0 referee site public && assert_exit 0 cmp public/files/public-key.pem registry/public-key.pem && assert_contains public/records/*-v1.html files/signatures/
  test -s public/files/signatures/*.json
  assert_exit 0 referee validate registry/database.git --key other.pub --key registry/public-key.pem
}

test_a_registry_that_lacks_its_key_sends_out_nothing_unsigned() {
  create_registry && advance_to_reviewed s && mv registry/signing-key.pem away.pem && create_key other
  assert_error_code signature.no_key referee run --submission "$id" --apply && assert_state '.status == "awaiting-review"'
  assert_exit 1 referee doctor && assert_contains out REFEREE_SIGNING_KEY
  assert_error_code signature.wrong_key env REFEREE_SIGNING_KEY="$(cat other.pem)" referee run --submission "$id" --apply
  assert_exit 0 env REFEREE_SIGNING_KEY="$(cat away.pem)" referee run --submission "$id" --apply
  assert_exit 0 referee consent --submission "$id"
  assert_exit 2 referee auto && assert_contains err signature.no_key && assert_state '.registration_attempt == null and .status == "review-ready"'
  mv away.pem registry/signing-key.pem && assert_exit 0 referee auto && assert_state '.status == "registered"'
}

test_a_registry_with_no_key_works_and_may_take_one_later() {
  create_registry && edit_json registry/referee-registry.json 'del(.signing_key_id)' && rm registry/*.pem
  advance_to_registered first && assert_state '.review_signature == null' && before=$(run_registry_git database rev-parse main)
  create_key later && cp later.pem registry/signing-key.pem
  edit_json registry/referee-registry.json ".signing_key_id = \"$(referee sign --sign-key later.pem)\"" && advance_to_registered second
  assert_exit 1 referee validate registry/database.git --key later.pub && assert_contains err signature.absent
  assert_exit 0 referee validate registry/database.git --key later.pub --since "$before"
  assert_exit 1 referee doctor && assert_contains out 'public-key.pem' && edit_repo database cp "$HOME/later.pub" public-key.pem && assert_exit 0 referee doctor
  create_key former && edit_repo database sh -c 'mkdir former-keys && cp "$HOME/former.pub" former-keys/2026.pem'
  assert_exit 0 referee validate registry/database.git --key later.pub --since "$before"
  assert_exit 0 referee site public && cmp later.pub public/files/public-key.pem && cmp former.pub public/files/former-keys/2026.pem
  assert_contains public/index.html 'href="files/former-keys/2026.pem"'
  chmod 644 registry/signing-key.pem && assert_exit 1 referee doctor && assert_contains out chmod
}
