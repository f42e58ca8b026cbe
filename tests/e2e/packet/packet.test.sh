# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters; lib.sh sets $id

create_audit_packet() {
  create_study s
  echo 'open("table.txt", "w").write(str(slope))' >>s/fit.py
  assert_exit 0 referee audit s --json --claims s/claims.yaml --paper s/README.md
  packet=$(jq -r .packet out)
}

list_files() { (cd "$1" && find . -type f | sed 's|^\./||' | sort); }

# list_readers PACKET FILE: each stage that read it, alone or as part of its tree, as `STAGE [--step STEP]`.
list_readers() {
  find "$1/receipts" -type f -exec jq -r --arg file "$2" '
    .predicate | select(any(.materials[].name; . as $name | $file == $name or (endswith("/") and ($file | startswith($name)))))
    | .name | sub("/"; " --step ")' {} +
}

assert_every_edit_is_rejected() {
  mv "$1" pristine
  checked=0
  for file in $(list_files pristine); do
    rm -rf "$1" && cp -R pristine "$1"
    printf ' ' >>"$1/$file"
    assert_exit 1 referee replay "$1"
    assert_contains err "$file"
    list_readers pristine "$file" >readers
    while read -r reader; do
      # shellcheck disable=SC2086 # a stage and its flags
      assert_exit 2 referee tool $reader --packet "$1"
      assert_contains err "$file"
      checked=$((checked + 1))
    done <readers
  done
  [ "$checked" -gt 20 ] || fail "only $checked readers were tried"
}

test_an_edit_to_any_file_of_an_audit_is_refused_by_name() {
  create_audit_packet
  assert_every_edit_is_rejected "$packet"
}

test_an_edit_to_any_file_of_a_review_is_refused_by_name() {
  create_registry
  advance_to_consented s
  assert_exit 0 referee register --submission "$id" --dry-run
  assert_every_edit_is_rejected ".referee/$id"
}

test_an_edit_to_what_a_receipt_says_is_refused() {
  create_audit_packet
  sed -i 's/Recomputed 1 of/Recomputed 2 of/' "$packet/receipts/recompute.json"
  assert_exit 1 referee replay "$packet"
  assert_contains err "receipts/recompute.json changed"
  assert_error_code packet.receipt_damaged referee judge --packet "$packet"
  for stage in recompute judge report; do assert_exit 0 referee "$stage" --packet "$packet"; done
  assert_exit 0 referee replay "$packet"
}

test_added_removed_and_linked_files_are_refused() {
  create_audit_packet
  try_edit() {
    rm -rf copy && cp -R "$packet" copy
    (cd copy && sh -c "$1")
    assert_exit 1 referee replay copy --json
    assert_json ".status == \"fail\" and any(.problems[]; .summary | contains(\"$2\"))"
  }
  try_edit 'touch extra.json' extra.json
  try_edit 'touch source/extra.py' source/extra.py
  try_edit 'rm source/LICENSE' source/LICENSE
  try_edit 'rm run/stdout.txt' run/stdout.txt
  try_edit 'rm receipts/recompute.json' recomputed.json
  try_edit "ln -sf '$packet/claims.json' claims.json" claims.json
  try_edit 'rm ledger.json report.html receipts/judge.json receipts/report.json' ledger.json
}

test_replay_derives_the_verdict_and_does_not_just_hash_it() {
  create_study s
  sed -i s/2.00/2.10/ s/claims.yaml
  assert_exit 1 referee audit s --json
  packet=$(jq -r .packet out)
  assert_exit 0 referee replay "$packet" --json
  assert_json '.verdict == "failed" and .checked == {hashes: true, signature: false}'
  tamper_with_packet "$packet" ledger.json '.verdict = "reproduced"'
  assert_exit 1 referee replay "$packet"
  assert_contains err "[ledger.not_derived]"
}

test_each_audit_stage_reruns_alone_to_the_same_bytes() {
  create_audit_packet
  cp -R "$packet" before
  for stage in admit-case extract-claims investigate approve-plan run-case recompute check-package judge report; do
    assert_exit 0 referee tool "$stage" --packet "$packet"
    assert_exit 0 referee replay "$packet"
  done
  diff -r -x receipts before "$packet"
}

test_each_review_stage_reruns_alone_without_the_registry_being_named() {
  create_registry
  advance_to_delivered s
  unset REFEREE_REGISTRY
  cp ".referee/$id/review.json" before.json
  for stage in fetch-mechanical admit-case render-check 'run-engine --step documentation' synthesize deliver; do
    # shellcheck disable=SC2086 # a stage and its flags
    assert_exit 0 referee tool $stage --packet ".referee/$id"
    assert_exit 0 referee replay ".referee/$id"
  done
  cmp before.json ".referee/$id/review.json"
}

test_a_stage_that_gives_a_new_result_outdates_those_after_it() {
  create_study s
  sed -i '1i import time; time.sleep(0.5)' s/fit.py
  assert_exit 1 referee audit s --timeout 0.1 --json
  packet=$(jq -r .packet out)
  assert_exit 0 referee run-case --packet "$packet" --timeout 100
  assert_error_code packet.stale referee report --packet "$packet"
  assert_contains err "rerun judge"
  assert_exit 1 referee replay "$packet"
  for step in $(referee plan-canary --packet "$packet"); do assert_exit 0 referee run-case --packet "$packet" --step "$step"; done
  assert_exit 0 referee recompute --packet "$packet" --step canary
  for stage in check-package judge report verdict; do assert_exit 0 referee "$stage" --packet "$packet"; done
  assert_exit 0 referee replay "$packet"
}

test_a_packet_replays_after_it_is_moved_and_its_source_is_gone() {
  create_audit_packet
  mv "$packet" "else where" && rm -rf s
  assert_exit 0 referee replay "else where"
  assert_exit 0 referee recompute --packet "else where"
  assert_exit 0 referee replay "else where"
}

test_with_the_clock_fixed_equal_inputs_give_equal_bytes() {
  export SOURCE_DATE_EPOCH=1800000000
  create_audit_packet
  first=$packet
  create_audit_packet
  [ "$first" != "$packet" ] || fail "the packet was reused"
  diff -r -x receipts -x referee-packet.json "$first" "$packet"
}

test_a_receipt_is_an_in_toto_statement_of_real_digests() {
  create_audit_packet
  assert_json '._type == "https://in-toto.io/Statement/v1" and .predicate.command[0] == "recompute" and (.predicate.environment.build | startswith("referee "))
    and any(.predicate.materials[]; .name == "source/data.csv")' "$packet/receipts/recompute.json"
  jq -r '(.subject + .predicate.materials)[] | "\(.digest.sha256)  \(.name)"' "$packet/receipts/recompute.json" | (cd "$packet" && sha256sum --check --strict)
}

test_a_packet_takes_one_stage_at_a_time() {
  create_audit_packet
  assert_exit 75 flock "$packet" referee judge --packet "$packet"
  assert_contains err "[packet.busy]"
}
