# shellcheck shell=sh

test_every_command_has_help_with_an_example() {
  assert_exit 0 referee tool
  for name in $(grep -v -e sandbox-entry out) audit verify submit run auto; do
    assert_exit 0 referee "$name" --help
    assert_contains out "Example:"
  done
  assert_exit 0 referee verify --help
  assert_contains out "Usage: referee verify SOURCE"
  [ ! -e .referee ] || fail "help made a packet"
}

test_wrong_usage_exits_2_and_says_what_to_do() {
  assert_error_code usage.unknown_command referee audti .
  assert_contains err 'audit'
  assert_error_code usage.invalid referee audit
  assert_error_code usage.invalid referee verify . --timeout 5
  assert_error_code usage.bad_value referee audit . --max-memory lots
  assert_error_code usage.not_found referee audit nowhere
  assert_error_code registry.unnamed referee list
  assert_error_code registry.not_found referee list --registry .
  assert_error_code packet.not_a_packet referee replay .
  assert_contains err "next (operator)"
}

test_digest_ignores_layout_and_refuses_ambiguous_json() {
  printf '{ "b": [1, 2.0],\n "a": "\\u00e9" }' >one.json
  assert_exit 0 referee digest one.json
  assert_equal "$(cat out)" "$(printf '{"a":"é","b":[1,2.0]}' | sha256sum | cut -c 1-64)"
  echo '{"a": 1, "a": 2}' >two.json
  assert_error_code json.duplicate_key referee digest two.json
  truncate -s 65M three.json
  assert_error_code input.too_large referee digest three.json
}

test_tools_that_parse_untrusted_files_or_only_judge_load_neither_libcurl_nor_libgit2() {
  for tool in admit-case extract-claims scan run-case match-claims align-numbers plan-canary recompute check-package judge report letter verdict replay sign \
    run-engine synthesize serve; do
    ldd "$TEST_ROOT/tools/$tool" >"$tool.libraries"
    assert_contains "$tool.libraries" libc.so
    for library in libcurl libgit2; do assert_not_contains "$tool.libraries" $library; done
  done
  ldd "$TEST_ROOT/tools/broker" >broker.libraries
  assert_contains broker.libraries libcurl && assert_not_contains broker.libraries libgit2
}

test_verifying_a_directory_or_an_archive_loads_neither_libcurl_nor_libgit2() {
  create_study s && python3 -m zipfile -c s.zip s
  for source in s s.zip; do
    assert_exit 0 env LD_DEBUG=files referee verify $source
    assert_contains err libc.so
    for library in libcurl libgit2; do assert_not_contains err $library; done
  done
}

test_verifying_a_directory_loads_no_archive_library_or_shared_libcrypto() {
  create_study s
  assert_exit 0 env LD_DEBUG=files referee verify s
  assert_contains err libc.so
  for library in libarchive libzip libcrypto; do assert_not_contains err $library; done
}

test_a_file_that_is_read_ahead_has_its_true_digest_and_copy() {
  create_study s && head -c 41943041 /dev/urandom >s/large.bin
  assert_exit 0 referee verify s --copy-up-to 1G --json && packet=$(jq -r .packet out)
  assert_contains "$packet/source.inventory.json" "$(sha256sum <s/large.bin | cut -c 1-64)"
  cmp s/large.bin "$packet/source/large.bin"
}

test_a_plot_tells_close_values_apart_and_is_left_out_where_it_cannot_be_drawn() {
  mkdir s && printf '%s\n' wide,close -1e308,1000000000.1 1,1000000000.2 2,1000000000.3 3,1000000000.3 1e308,1000000000.6 >s/d.csv
  printf 'claims:\n' >s/claims.yaml
  printf -- '- {id: %s, data: d.csv, method: summary, variant: median, formula: ~ %s, reported: {estimate: "> 0"}}\n' wide wide close close >>s/claims.yaml
  referee verify s --json >out || true
  assert_json '.claims | length == 2' && report=$(jq -r .report out)
  assert_equal "$(grep -c 'class="bins' "$report")" 1
  assert_contains "$report" '>close − 1000000000.2<' && assert_contains "$report" 'class="end">0.2<'
}

test_the_demo_ends_with_verdict_identifier_and_report() {
  skip_unless_installed Rscript
  mkdir build && ln -s "$TEST_ROOT/referee" build
  assert_exit 0 "$TEST_CHECKOUT/samples/demo" build
  for tool in fetch-mechanical admit-case render-check run-engine synthesize deliver register; do assert_contains err "+ referee tool $tool "; done
  assert_contains err '$ referee finalize'
  tail -n 3 out >end
  assert_contains end "Verdict:    reproduced"
  grep -Eq '^Identifier: REFEREE-[0-9-]{10}-000001$' end || fail "no identifier"
  [ -s "$(sed -n 's/^Report: *//p' end)" ] || fail "no report"
  assert_contains "$(sed -n '/one misprint, marked up/{n;s/^Report: *//p;}' out)" 'Street trees and summer heat'
}

test_the_street_trees_sample_has_exactly_one_misprint_and_no_unchecked_number() {
  skip_unless_installed Rscript
  assert_exit 1 referee audit "$TEST_ROOT/samples/street-trees" --json
  assert_json '.coverage | .recomputed > 0 and .regenerated > 0 and .unchecked == 0'
  assert_json '[.numbers[] | select(.status == "contradicted") | [.text, .where.table, .where.row]] == [["0.221", "Table 2", "Distance to river"]]'
}

test_a_test_that_lacks_a_program_is_named_and_fails_in_ci() {
  mkdir -p root/e2e/system && cp "$TEST_ROOT/e2e/lib.sh" "$TEST_ROOT/e2e/github.sh" root/e2e
  echo 'test_it() { skip_unless_installed no-such-program; }' >root/e2e/system/lacking.test.sh
  one=$TEST_ROOT/e2e/one
  assert_equal "$(TEST_ROOT=$HOME/root "$one" lacking:it current)" "skip lacking:it: needs no-such-program"
  assert_equal "$(TEST_ROOT=$HOME/root CI=true "$one" lacking:it current | head -n 1)" "FAIL lacking:it"
}
