# shellcheck shell=sh disable=SC2016 # single quotes hold code and jq filters

# assert_verdict VERDICT STATUS ARGUMENTS...: of `referee ARGUMENTS... --json`.
assert_verdict() {
  verdict=$1
  status=$2
  shift 2
  assert_exit "$status" referee "$@" --json
  assert_json ".verdict == \"$verdict\""
}
assert_explanation() { assert_json ".claims[0].explanation | contains(\"$1\")"; }

test_the_published_california_figures_are_reproduced() {
  assert_verdict reproduced 0 audit "$TEST_ROOT/samples/california-schools"
  assert_json '.counts == {failed: 0, unverifiable: 0, fragile: 0, regenerated: 0, reproduced: 3} and all(.claims[]; .basis == "data")'
  assert_json '.claims[0].recomputed | (.estimate + 2.2798081 | fabs) < 1e-7 and (.std_error - 0.5194893 | fabs) < 1e-7 and .n == 420'
  assert_json '.claims[0].robustness | (.loo_min + 2.4008286 | fabs) < 1e-7 and (.loo_max + 2.1766141 | fabs) < 1e-7'
  [ -f "$(jq -r .packet out)/report.html" ] || fail "no report"
}

test_the_invented_study_is_fragile_on_its_outlier() {
  assert_verdict fragile 0 audit "$TEST_ROOT/samples/seedling-growth"
  assert_json '.claims[0].robustness.crossing | .label == "T12" and .line == 13 and (.p - 0.6244639 | fabs) < 1e-7'
  assert_verdict fragile 1 audit "$TEST_ROOT/samples/seedling-growth" --fail-on fragile
}

test_each_wrong_printed_field_fails_alone() {
  create_study s
  right='estimate: 2.005, std_error: 0.0247, statistic: 81.1, p: "< .001", n: 8, df: 6, r_squared: 0.9991'
  sed -i "s/reported: .*/reported: {$right}/" s/claims.yaml
  assert_verdict reproduced 0 audit s
  for change in estimate:2.004 std_error:0.0248 statistic:81.0 'p:"> .001"' n:9 df:7 r_squared:0.9992; do
    field=${change%%:*}
    sed "s/\([{ ]$field\): [^,}]*/\1: ${change#*:}/" s/claims.yaml >wrong.yaml
    assert_verdict failed 1 audit s --claims wrong.yaml
    assert_json ".claims[0].mismatched == [\"$field\"]"
  done
}

test_a_mismatch_names_the_convention_that_would_explain_it() {
  cp -R "$TEST_ROOT/samples/california-schools" s
  sed -i /vcov/d s/claims.yaml
  assert_verdict failed 1 verify s
  assert_explanation 'vcov: HC1'
}

test_a_script_that_fails_is_not_reproduced_even_if_it_printed_the_estimate() {
  create_study s
  echo 'raise ValueError("bad column")' >>s/fit.py
  assert_verdict unverifiable 1 audit s
  assert_json '.fixes[0] | contains("fit.py, line 5: ValueError: bad column")'
  assert_verdict unverifiable 0 audit s --fail-on failed
}

test_a_script_that_hangs_is_not_reproduced() {
  create_study s
  echo 'import time; time.sleep(1000)' >>s/fit.py
  assert_verdict unverifiable 1 audit s --timeout 1
  assert_json '.run.ending == "time-limit"'
}

test_a_script_that_never_prints_the_estimate_is_not_reproduced() {
  create_study s
  for output in finished 2 2.0 2.02 -2.0048 12.0048 2.0071 x2.00 "$(seq -f %.2f 1 0.01 3)"; do
    printf 'print("""%s""")\n' "$output" >s/fit.py
    assert_verdict unverifiable 1 audit s
  done
}

test_the_estimate_may_be_in_a_file_that_the_run_wrote() {
  create_study s
  mkdir s/tables
  sed -i 's|^print.*|open("tables/one.tex", "w").write(f"rain \& {slope:.3f} \\\\\\\\")|' s/fit.py
  assert_verdict reproduced 0 audit s
  assert_json '.claims[0].seen_in_run.file == "tables/one.tex"'
  [ ! -e s/tables/one.tex ] || fail "the run wrote into the original"
  (cd s && python3 fit.py)
  assert_verdict reproduced 0 audit s
}

test_a_shipped_output_is_not_the_runs() {
  create_study s
  echo "rain 2.0048" >s/results.txt
  for code in pass 'open("results.txt", "a").write("done")' 'import shutil; shutil.copy("results.txt", "new.txt")' \
    'import os; os.rename("results.txt", "new.txt")' 'import os; os.system("touch results.txt")' \
    'print(open("results.txt").read())' 'open("all.txt", "w").write("Tables\n" + open("results.txt").read())' \
    'old = open("results.txt").read(); open("results.txt", "w").write("new\n" + old)' \
    'import traceback; (lambda rain: traceback.print_stack())(rain=2.0048)'; do
    echo "$code" >s/fit.py
    assert_verdict unverifiable 1 audit s
  done
}

test_a_shipped_log_does_not_hide_the_same_lines_computed_again() {
  create_study s
  mkdir s/out && (cd s && python3 fit.py >out/log.txt)
  assert_verdict reproduced 0 audit s
  sed -i 's|^run.*|run: {command: [sh, -c, "rm -r out; mkdir out; python3 fit.py >out/log.txt"]}|' s/claims.yaml
  assert_verdict reproduced 0 audit s
}

test_a_mismatch_names_the_baseline_and_the_dropped_rows() {
  create_study s
  sed -i 's/crop ~ rain/crop ~ rain + g/; s/term: rain/term: gnorth/' s/claims.yaml
  check_case() {
    printf '%s\n' g,rain,crop east,1,3 north,2,5 "$1,3,7.5" east,4,9 north,5,11 "$1,6,13" east,7,14 north,8,17 >s/data.csv
    assert_verdict "$2" 1 verify s
    assert_explanation "$3"
  }
  check_case west failed 'The baseline of `g` is `east`'
  check_case NA failed 'leaves out 2 rows'
}

test_a_wrong_number_fails_even_if_the_script_does_too() {
  create_study s
  echo 'exit(3)' >s/fit.py
  sed -i s/2.00/2.10/ s/claims.yaml
  assert_verdict failed 1 audit s
}

test_verify_runs_no_code_and_needs_no_sandbox() {
  create_study s
  echo 'exit(3)' >s/fit.py
  assert_exit 0 env PATH=/nowhere "$TEST_ROOT/referee" verify s --json
  assert_json '.verdict == "reproduced" and .run == null'
}

test_missing_evidence_is_a_result_with_its_cause() {
  create_study s
  check_case() {
    sed "$1" s/claims.yaml >changed.yaml
    assert_verdict unverifiable 1 audit s --claims changed.yaml
    assert_json "[.claims[0].explanation, .fixes[0]] | any(contains(\"$2\"))"
  }
  echo 'open("data.csv")' >s/other.py && sed -i 's/^The.*/Run either fit.py or other.py./' s/README.md
  check_case '/^run/d' "Nothing says which of these"
  check_case 's/python3, fit.py/stata, -b, fit.do/' "not a program that a plan may start"
  check_case 's/fit.py/absent.py/' "is not in the package"
  check_case 's/data: data.csv/data: dat.csv/' 'Did you mean `data.csv`?'
  check_case 's/crop ~ rain/crop ~ rian + rain/' 'position 8, data.csv has no column `rian`'
  check_case 's/term: rain/term: rainn/' 'Did you mean `rain`?'
  check_case 's/method: ols/method: tobit/' "not supported"
  assert_json '.claims[0].basis == null'
  rm s/claims.yaml s/other.py
  assert_verdict unverifiable 1 audit s
  assert_json '.claims == [] and (.summary | contains("no claims.yaml"))'
}

test_a_bad_claims_file_is_refused_with_its_line_and_leaves_no_packet() {
  create_study s
  check_case() {
    sed "$1" s/claims.yaml >changed.yaml
    assert_error_code "$2" referee audit s --claims changed.yaml
    assert_contains err "$3"
  }
  check_case 's/std_error/std_eror/' claims.invalid 'line 9: `reported` has the unknown key `std_eror`'
  check_case 's/"2.00"/"2.00 kg"/' claims.bad_number "line 9"
  check_case 's/"2.00"/"2,000"/' claims.ambiguous_number "write 2000 or 2.000"
  check_case 's/term: rain/formula: x/' yaml.duplicate_key "line 8"
  check_case 's/term: rain/subset: ! is.na(rain)/' yaml.syntax "line 8"
  check_case 's/    method/\tmethod/' yaml.syntax "line 6"
  check_case 's/data: data.csv/data: ..\/data.csv/' claims.path_escapes "line 5"
  check_case "s|data: data.csv|data: $HOME/s/data.csv|" claims.path_escapes "line 5"
  check_case 's/fit.py]/fit.py], cwd: ../' claims.path_escapes "line 2"
  assert_equal "$(ls .referee)" ""
  assert_exit 2 referee audit s --claims changed.yaml --json
  assert_json '.error | .code == "claims.path_escapes" and .owner == "submitter" and .next_action != ""'
}

test_a_link_is_never_followed() {
  create_study s
  mkdir outside && mv s/data.csv outside && echo planted-secret >outside/secret
  ln -s ../outside/data.csv s/data.csv
  ln -s ../outside s/folder
  mkfifo s/pipe
  assert_verdict unverifiable 1 audit s
  assert_explanation "symbolic link"
  assert_json '[.source.skipped[].path] == ["data.csv", "folder", "pipe"]'
  sed -i 's|data: data.csv|data: folder/data.csv|' s/claims.yaml
  assert_verdict unverifiable 1 verify s
  assert_not_contains .referee planted-secret
}

test_work_directories_registries_and_git_are_no_part_of_a_source() {
  create_study s
  cd s || exit
  assert_exit 0 referee verify . --json
  first=$(jq .source.tree_sha256 ../out)
  git init -q && assert_exit 0 referee init inner
  assert_exit 0 referee verify . --work-dir work
  assert_exit 0 referee verify . --work-dir work --json
  assert_json ".source.tree_sha256 == $first"
  assert_equal "$(git status --short | grep -c -e referee -e work)" 0
}

test_limits_are_named_with_their_flag() {
  create_study s
  assert_error_code source.too_many_files referee verify s --max-files 3
  assert_contains err --max-files
  truncate -s 51G s/huge
  assert_error_code source.too_large referee verify s
  assert_contains err --max-bytes
}

test_a_large_package_is_pinned_where_it_lies() {
  create_study s
  assert_verdict reproduced 0 audit s --copy-up-to 100
  packet=$(jq -r .packet out)
  [ ! -e "$packet/source" ] || fail "it was copied"
  echo i,9,19 >>s/data.csv
  for stage in recompute run-case; do
    assert_error_code packet.digest_mismatch referee "$stage" --packet "$packet"
    assert_contains err s/data.csv
  done
  assert_exit 0 referee replay "$packet"
}

test_the_ledger_records_the_timeline_and_the_environment() {
  create_study "a stüdy"
  echo numpy==1.26 >"a stüdy/requirements.txt"
  assert_verdict reproduced 0 audit "a stüdy" --work-dir "wörk dir"
  assert_json '[.timeline[].stage] | unique == ["admit-case", "approve-plan", "extract-claims", "investigate", "judge", "plan-canary", "recompute", "run-case"]'
  assert_json '[.timeline[].at | sub("Z"; "")] | . == sort'
  assert_json '.environment | (.runtimes.python3 | test("^Python 3")) and .locale == "C.UTF-8" and .time_zone == "UTC" and (.platform | test("Linux"))'
  assert_json ".environment.lockfiles == [{name: \"requirements.txt\", sha256: \"$(sha256sum <"a stüdy/requirements.txt" | cut -c 1-64)\"}]"
  assert_not_contains "$(jq -r .packet out)/ledger.json" "$HOME"
}

test_a_claim_is_repeated_for_each_group() {
  create_study s
  printf '%s\n' g,rain,crop a,1,2.1 a,2,3.9 a,3,6.1 a,4,7.9 a,5,10 b,1,1 b,2,2.1 b,3,2.9 b,4,4.1 b,5,5 >s/data.csv
  sed -i 's/reported: .*/reported: {estimate: "2.0", n: 5}\n    by: g/' s/claims.yaml
  assert_verdict failed 1 verify s
  assert_json '[.claims[] | [.id, .verdict]] == [["rain/a", "reproduced"], ["rain/b", "failed"]]'
}

test_a_script_in_r_runs_from_its_own_directory() {
  skip_unless_installed Rscript
  create_study s
  mkdir s/code && echo 'd <- read.csv("../data.csv"); plot(d$rain, d$crop); summary(lm(crop ~ rain, d))' >s/code/fit.R
  sed -i 's/^run.*/run: {command: Rscript fit.R, cwd: code}/' s/claims.yaml
  assert_verdict reproduced 0 audit s
  assert_json '.environment.runtimes.Rscript | test("version 4")'
}

test_a_script_in_node_runs() {
  skip_unless_installed node
  create_study s
  cat >s/fit.js <<'NODE'
const rows = require("fs").readFileSync("data.csv", "utf8").trim().split("\n").slice(1).map((r) => r.split(","));
console.log(JSON.stringify({slope: rows.reduce((sum, r) => sum + (r[1] - 4.5) * r[2], 0) / 42}));
NODE
  sed -i 's/python3, fit.py/node, fit.js/' s/claims.yaml
  assert_verdict reproduced 0 audit s
}

test_an_interrupted_audit_leaves_no_process_and_no_copy() {
  create_study s
  sed -i "s/python3, fit.py/sh, -c, sleep 6$$/" s/claims.yaml
  start_in_background referee audit s
  wait_until pgrep -f "^sleep 6$$\$"
  kill -KILL $!
  wait_until sh -c "! pgrep -f '^sleep 6$$\$' && [ -z \"\$(find .referee -name '.scratch-*')\" ]"
}

test_the_report_keeps_an_authors_text_inert_in_chromium() {
  skip_unless_installed chromium
  create_study s
  markup='</title></svg><script>document.title=1</script><img src=x onerror=alert(1)>'
  sed -i "s|id: rain|id: '\"><b id=\"claim-x\">'\n    where: '$markup'|; 1i title: '$markup'" s/claims.yaml
  assert_verdict reproduced 0 audit s
  as_root=
  if [ "$(id -u)" -eq 0 ]; then as_root=--no-sandbox; fi
  assert_exit 0 chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --user-data-dir="$HOME/browser" $as_root --dump-dom "file://$(jq -r .report out)"
  assert_contains out '<strong>reproduced</strong>'
  assert_contains out '<svg viewBox'
  assert_contains out '&lt;script&gt;document.title=1'
  for element in '<script>document' '<img' '<b '; do assert_not_contains out "$element"; done
}
