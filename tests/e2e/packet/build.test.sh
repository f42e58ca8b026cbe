# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters; lib.sh sets $id

install_build() {
  "$TEST_CHECKOUT/tools/install/install.sh" "$TEST_BUILD" prefix
  root=$HOME/prefix/libexec/referee PATH=$HOME/prefix/bin:$PATH
  create_study s
}
reseal_manifest() { (cd "$root" && cut -c 67- SHA256SUMS | xargs sha256sum >../sums && mv ../sums SHA256SUMS); }

test_a_changed_added_missing_or_linked_file_stops_a_run_before_it_starts() {
  install_build && cp -R "$root" pristine
  assert_drift_detected() {
    (cd "$root" && eval "$1")
    assert_error_code build.drift referee verify s && assert_contains err "$2"
    [ ! -e .referee ] || fail "a packet was made"
    rm -rf "$root" && cp -Rl pristine "$root"
  }
  for file in tools/judge pipelines/verify policies/sandbox.json web/app.js COMMIT; do
    assert_drift_detected "cp $file new && echo >>new && mv new $file" "$file was changed"
    assert_drift_detected "rm $file" "$file is missing"
    assert_drift_detected "ln -sf '$HOME/pristine/$file' $file" "$file is a link"
  done
  for file in tools/new pipelines/judge policies/hooks/new.R; do assert_drift_detected "touch $file" "$file was added"; done
  assert_drift_detected "rm -r policies && ln -s '$HOME/pristine/policies' ." "policies is a link"
  assert_drift_detected "cp tools/judge new && chmod -x new && mv new tools/judge" "tools/judge is not executable"
  assert_drift_detected "rm SHA256SUMS" "SHA256SUMS is missing"
  assert_drift_detected "rm SHA256SUMS && echo nonsense >SHA256SUMS" "SHA256SUMS is damaged"
  assert_exit 0 referee verify s
}

test_a_change_that_keeps_the_size_and_date_is_seen_after_the_build_was_remembered() {
  install_build && sleep 3 && assert_exit 0 referee verify s
  test -s .cache/referee/admitted/*
  cp -p "$root/policies/runners.json" saved
  printf ' ' | dd of="$root/policies/runners.json" conv=notrunc status=none && touch -r saved "$root/policies/runners.json"
  assert_error_code build.drift referee verify s
}

test_a_pin_refuses_a_build_whose_manifest_was_rewritten_to_agree() {
  install_build && assert_exit 0 referee admit-build && pin=$(cat out)
  assert_equal "$pin" "$(sha256sum <"$root/SHA256SUMS" | cut -c 1-64)" && (cd "$root" && sha256sum --quiet --check SHA256SUMS)
  assert_exit 0 env REFEREE_BUILD_SHA256="$pin" referee verify s
  echo >>"$root/policies/runners.json" && reseal_manifest && assert_exit 0 referee verify s
  assert_error_code build.not_pinned env REFEREE_BUILD_SHA256="$pin" referee verify s
}

test_a_server_refuses_audits_once_another_build_is_installed() {
  install_build && start_in_background referee serve --port 0 >address 2>log && wait_until test -s address
  request_audit() { curl -s -o reply -w '%{http_code}' -X POST "$(cat address)/api/audits/demo"; }
  assert_equal "$(request_audit)" 200
  echo >>"$root/policies/runners.json" && reseal_manifest
  assert_equal "$(request_audit)" 500 && assert_json '.error.code == "build.replaced"' reply
}

test_packets_record_the_manifest_and_the_commit() {
  digest=$(referee admit-build) && create_registry && advance_to_reviewed s
  assert_exit 0 referee verify s --json && packet=$(jq -r .packet out)
  assert_json ".build | .manifest_sha256 == \"$digest\" and .admitted and .commit == \"$(cat "$TEST_ROOT/COMMIT")\" and .commit_known_by != \"\""
  for each in "$packet" ".referee/$id"; do
    assert_equal "$(jq -r '.files | to_entries[] | "\(.value)  \(.key)"' "$each/build.json")" "$(cat "$TEST_ROOT/SHA256SUMS")"
    assert_equal "$(find "$each/receipts" -type f -exec jq -r .predicate.environment.build_sha256 {} + | sort -u)" "$digest"
  done
  assert_exit 0 referee replay "$packet" --json && assert_json '.unadmitted_stages == []'
  rm "$packet/report.html" "$packet/receipts/report.json" && assert_exit 0 "$TEST_ROOT/tools/report" --packet "$packet"
  assert_exit 0 referee replay "$packet" && assert_contains out "no check of referee's own files: report."
}

test_a_pipeline_that_is_started_by_its_own_path_is_admitted_too() {
  install_build && assert_exit 0 "$root/pipelines/verify" s --json && assert_json '.build.admitted'
  echo anyone >"$root/COMMIT.source" && assert_error_code build.drift referee verify s && assert_contains err COMMIT.source
  echo >>"$root/policies/runners.json" && assert_error_code build.drift "$root/pipelines/verify" s && assert_contains err runners.json
}

test_the_commit_comes_from_a_variable_an_archive_or_a_checkout() {
  mkdir -p code/tools/web/assets code/pipelines code/policies && touch code/pipelines/a code/policies/b code/tools/web/assets/c
  cp -R "$TEST_CHECKOUT/tools/install" code/tools && echo '$Format:%H$' >code/tools/install/archived-commit
  cp "$TEST_CHECKOUT/.gitattributes" code && commit_all code && head=$(git -C code rev-parse HEAD)
  mkdir archive && git -C code archive HEAD | tar -x -C archive
  assert_sealed() {
    rm -rf built && mkdir -p built/tools && touch built/referee built/tools/kept built/tools/retired
    "$1/tools/install/seal.sh" built referee tools/kept
    assert_equal "$(cat built/COMMIT built/COMMIT.source | xargs)" "$2" && test ! -e built/tools/retired
  }
  assert_sealed code "$head git checkout" && cp built/SHA256SUMS first
  assert_sealed archive "$head git archive" && cmp first built/SHA256SUMS
  echo >code/policies/b && assert_sealed code "$head-dirty git checkout"
  rm -rf code/.git && assert_sealed code "unknown nothing"
  export REFEREE_COMMIT="$head" && assert_sealed code "$head REFEREE_COMMIT"
  assert_exit 2 env REFEREE_COMMIT=main code/tools/install/seal.sh built referee
}
