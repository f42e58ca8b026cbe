# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters
# Packets and a registry that release e038650 wrote. tests/fixtures/README.md describes them.

extract_fixture() { tar --extract --no-same-owner --file "$TEST_CHECKOUT/tests/fixtures/e038650/$1.tar.xz"; }

# Sets $id to the queued submission.
extract_registry() {
  extract_fixture registry
  export REFEREE_REGISTRY="$HOME/registry"
  id=$(run_registry_git state grep -l '"registered_entry": null' main -- 'submissions/*/state.json' | cut -d / -f 2)
}

# The fixture has no private key. The previous public key is kept as ./former.pem.
rotate_registry_key() {
  mv registry/public-key.pem former.pem
  openssl genpkey -algorithm ed25519 -out registry/signing-key.pem
  openssl pkey -in registry/signing-key.pem -pubout -out registry/public-key.pem
  edit_json registry/referee-registry.json ".signing_key_id = \"$(referee sign --sign-key registry/signing-key.pem)\""
  edit_repo database cp "$HOME/registry/public-key.pem" .
}

# Sets $packet to an audit that this build wrote.
create_current_packet() {
  create_study s
  assert_exit 0 referee verify s --json
  packet=$(jq -r .packet out)
}

test_replay_reports_the_stored_verdict_of_each_released_audit() {
  extract_fixture packets
  for entry in declared:reproduced inferred:reproduced late-error:unverifiable verify:reproduced; do
    assert_exit 0 referee replay "packets/${entry%:*}" --json
    assert_json ".status == \"pass\" and .derived == false and .verdict_rules == 1 and .verdict == \"${entry#*:}\"
      and .summary == $(jq .summary "packets/${entry%:*}/ledger.json") and (.derive_with | contains(\"e038650\"))"
  done
}

test_replay_states_that_a_released_verdict_was_not_derived() {
  extract_fixture packets
  assert_exit 0 referee replay packets/declared
  assert_contains out 'NOT derived again'
  assert_contains out 'Stored verdict: reproduced. 1 claim'
  assert_contains out 'referee 0.1.0 (e038650'
  assert_not_contains out 'Derived again'
}

test_replay_verifies_the_signature_of_a_released_audit() {
  extract_fixture packets
  assert_exit 0 referee replay packets/inferred --key packets/inferred.pub --json
  assert_json '.checked.signature and .signed.except == []'
  assert_exit 1 referee replay packets/inferred --key packets/review.pub
  assert_contains err '[signature.other_key]'
}

test_replay_derives_a_released_proof() {
  extract_fixture packets
  assert_exit 0 referee replay packets/proof --json
  assert_json '.derived and .proof == "pass"'
}

test_replay_does_not_confirm_a_released_proof_below_the_minimum_lean() {
  extract_fixture packets && unset REFEREE_MIN_LEAN_VERSION
  assert_exit 0 referee replay packets/proof --json
  assert_json '.derived == false and .lean_version == "4.33.0" and .minimum_lean_version == "4.33.1"'
  assert_exit 0 referee replay packets/proof && assert_contains out "NOT confirmed"
}

test_replay_derives_a_released_review() {
  extract_fixture packets
  assert_exit 0 referee replay packets/review --key packets/review.pub --json
  assert_json ".derived and .review_sha256 == \"$(referee digest packets/review/review.json)\""
}

test_replay_rejects_a_modified_file_in_a_released_packet() {
  extract_fixture packets
  for file in ledger.json recomputed.json source/data.csv run/stdout.txt; do
    rm -rf modified && cp -R packets/declared modified && echo >>"modified/$file"
    assert_exit 1 referee replay modified
    assert_contains err '[packet.digest_mismatch]'
  done
}

test_replay_rejects_a_released_ledger_whose_inputs_are_stale() {
  extract_fixture packets
  cp packets/declared/receipts/judge.json judge-receipt.json
  tamper_with_packet packets/declared recomputed.json '.results = []'
  cp judge-receipt.json packets/declared/receipts/judge.json
  assert_exit 1 referee replay packets/declared
  assert_contains err '[packet.stale]'
}

test_replay_rejects_a_forged_verdict_in_a_signed_released_packet() {
  extract_fixture packets
  tamper_with_packet packets/inferred ledger.json '.verdict = "failed"'
  assert_exit 1 referee replay packets/inferred --key packets/inferred.pub
  assert_contains err '[signature.changed]'
}

test_replay_derives_a_ledger_of_the_current_rules() {
  create_current_packet
  assert_json '.verdict_rules == 4'
  assert_exit 0 referee replay "$packet" --json
  assert_json '.derived'
}

test_replay_rejects_older_rules_in_a_ledger_that_this_build_wrote() {
  create_current_packet
  tamper_with_packet "$packet" ledger.json 'del(.verdict_rules)'
  assert_exit 1 referee replay "$packet"
  assert_contains err '[ledger.not_derived]'
}

test_newer_rules_are_rejected_before_an_unknown_verdict_is_read() {
  create_current_packet
  tamper_with_packet "$packet" ledger.json '.verdict_rules = 1000 | .verdict = "unknown"'
  assert_error_code ledger.newer_rules referee replay "$packet"
  assert_error_code ledger.newer_rules referee tool verdict --packet "$packet"
}

test_a_released_ledger_is_printed_and_rendered() {
  extract_fixture packets
  for entry in declared:0 inferred:0 verify:0 late-error:1; do
    packet=packets/${entry%:*}
    assert_exit 0 referee tool report --packet "$packet"
    assert_contains "$packet/report.html" "$(jq -r '.claims[0].id' "$packet/ledger.json")"
    assert_exit "${entry#*:}" referee tool verdict --packet "$packet"
    assert_contains out "Verdict: $(jq -r .verdict "$packet/ledger.json")"
  done
}

test_released_evidence_can_be_judged_by_the_current_rules() {
  extract_fixture packets
  for entry in declared:reproduced inferred:reproduced late-error:unverifiable verify:reproduced; do
    for stage in judge report; do assert_exit 0 referee tool "$stage" --packet "packets/${entry%:*}"; done
    assert_exit 0 referee replay "packets/${entry%:*}" --json
    assert_json ".derived and .verdict == \"${entry#*:}\""
  done
}

test_a_released_registry_validates() {
  extract_registry
  assert_exit 0 referee validate registry/database.git --key registry/public-key.pem
}

test_a_released_registry_is_migrated_and_still_validates() {
  extract_registry
  assert_exit 0 referee migrate --json && assert_json '.status == "migrated"'
  assert_exit 0 referee validate registry/database.git --key registry/public-key.pem
}

test_a_released_registry_publishes_its_record() {
  extract_registry
  assert_exit 0 referee site public --url https://example.org/registry/
  assert_contains public/index.html 'Rain and crops (registered)'
}

test_a_released_submission_is_reviewed_and_registered() {
  extract_registry
  rotate_registry_key
  assert_state '.status == "awaiting-review"'
  assert_exit 0 referee run --submission "$id"
  assert_exit 0 referee run --submission "$id" --apply
  for command in consent register merge finalize; do assert_exit 0 referee "$command" --submission "$id"; done
  assert_state '.status == "registered"'
  assert_exit 0 referee validate registry/database.git --key registry/public-key.pem --key former.pem
}

test_a_released_ledger_is_summarized() {
  extract_fixture packets
  assert_exit 0 referee summarize packets/declared/ledger.json
  assert_contains out reproduced
}

test_released_plots_are_binned_in_a_new_report() {
  extract_fixture packets
  assert_contains packets/declared/plots.json '"places"'
  assert_exit 0 referee tool report --packet packets/declared
  assert_contains packets/declared/report.html 'class="bins"'
  assert_not_contains packets/declared/report.html 'class="points'
}

test_a_site_omits_the_row_scatter_of_a_released_record() {
  extract_registry
  run_registry_git database grep -q 'class="points' main
  assert_exit 0 referee site public
  assert_contains "$(find public/files/renders -name index.html)" 'Each band holds'
  assert_not_contains public 'class="points'
}

test_a_released_submission_is_rendered_with_bins() {
  extract_registry
  assert_exit 0 referee run --submission "$id"
  grep -rq 'class="bins"' --include=index.html .referee || fail "the render has no plot"
  assert_not_contains .referee 'class="points'
}

test_replay_accepts_every_finished_sample() {
  extract_fixture samples
  for result in samples/packets/*/ledger.json samples/packets/*/proof.json samples/packets/*/review.json; do
    assert_exit 0 referee replay "${result%/*}"
  done
}

test_every_sample_audit_is_rendered() {
  extract_fixture samples
  for ledger in samples/packets/*/ledger.json; do
    assert_exit 0 referee tool report --packet "${ledger%/*}"
  done
}

test_the_current_rules_keep_the_verdicts_of_every_sample_audit() {
  extract_fixture samples
  for ledger in samples/packets/*/ledger.json; do
    verdicts=$(jq -c '[.verdict, .claims[].verdict]' "$ledger")
    assert_exit 0 referee tool judge --packet "${ledger%/*}"
    assert_json "[.verdict, .claims[].verdict] == $verdicts" "$ledger"
  done
}
