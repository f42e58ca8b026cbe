# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters and code
# shellcheck source=tests/e2e/stranger.sh
. "$TEST_ROOT/e2e/stranger.sh"

# print_plan FILE=TEXT...: what is proposed for a package of those files, as it would be typed.
print_plan() {
  rm -rf p && mkdir p
  for each; do mkdir -p "p/$(dirname "${each%%=*}")" && printf '%b\n' "${each#*=}" >"p/${each%%=*}"; done
  referee bundle p 2>&1 >/dev/null | sed -n 's/^investigate: Proposed \(a\|no\) plan: //p'
}
fit='read.csv("d.csv")'

test_a_plan_comes_from_what_the_package_says() {
  assert_equal "$(print_plan "a.R=$fit" "b.R=$fit" 'README.md=Do not run a.R.\nThen:\n\n    Rscript b.R --quick')" 'Rscript b.R --quick'
  assert_equal "$(print_plan "code/a.R=$fit" 'code/00_Master.R=source("code/a.R")' "b.R=$fit")" 'Rscript code/00_Master.R'
  assert_equal "$(print_plan "a.R=$fit" "b.R=$fit" 'Makefile=all:\n\tRscript a.R')" 'make -B'
  assert_equal "$(print_plan "a.R=$fit" "b.R=$fit; pdf('one.pdf')" 'codecheck.yml=manifest:\n  - file: one.pdf')" 'Rscript b.R'
  assert_equal "$(print_plan "src/10_b.R=$fit" 'src/2_a.py=open("d.csv")' src/d.csv=x)" 'cd src && python3 2_a.py && Rscript 10_b.R'
  assert_equal "$(print_plan 'doc/a.Rmd=```{r}\nread.csv("d.csv")\n```')" 'cd doc && rmarkdown a.Rmd'
  assert_equal "$(print_plan 'fit.py=import util' 'util.py=open("d.csv")' 'test_util.py=import util' 'README.md=    python test_util.py')" 'python3 fit.py'
  assert_equal "$(print_plan "a.R=$fit" "b.R=$fit")" 'Rscript a.R && Rscript b.R'
  print_plan 'main.do=use d' "part.R=$fit" >out && assert_contains out 'needs Stata' && assert_contains out 'referee verify'
}

test_paths_of_every_kind_are_repaired_without_touching_the_package() {
  mkdir -p p/Data p/code && echo 1.25 >p/Data/D.csv
  cat >p/code/main.py <<'PYTHON'
import os
for path in ["/Users/a/study/Data/D.csv", os.path.expanduser("~/Box/study/Data/D.csv"), "D:/study/Data/D.csv", "D:\\study\\Data\\D.csv", "data/d.csv"]:
    print(open(path).read())
root = "E:\\study\\"
open("/Users/a/study/out/t.txt", "w").write("2.5")
open("figures/f.svg", "w")
os.chdir("/Users/a/study/code")
print(open(root + "Data/D.csv").read())
PYTHON
  cp -R p before
  assert_exit 1 referee audit p --json
  assert_json '.run | .exit_code == 0 and (.earlier_attempts | length > 1) and (.written | map(.path)) == ["figures/f.svg", "out/t.txt"]
    and (.repairs.patches | map(.after) | index("\"E:/study/\"")) and (.read | map(.name)) == ["Data/D.csv", "code/main.py"]'
  diff -r before p
}

test_a_script_that_builds_its_paths_from_where_it_starts_runs_there_and_is_not_blamed() {
  mkdir -p p/data p/src && echo 1.25 >p/data/d.csv
  printf '%s\n' 'import os' 'data = os.path.dirname(os.getcwd()) + "/data"' 'print(open(data + "/d.csv").read())' >p/src/main.py
  runs_in_src='.run | .exit_code == 0 and .plan.cwd == "src" and .earlier_attempts == [] and .repairs.aliases == []'
  assert_exit 1 referee audit p --json && assert_json "$runs_in_src" && assert_json '(.run.failed_elsewhere | contains("/data/d.csv")) and (.fixes[0] | contains("where the code starts"))'
  referee bundle p >case.json && assert_exit 1 referee audit p --bundle case.json --json && assert_json "$runs_in_src"
  # A declared command starts where it is told to, and repairs that changed nothing are no advice.
  assert_exit 1 referee audit p --run 'python3 src/main.py' --json
  assert_json '.run.exit_code == 1 and (.fixes | all(startswith("Use paths") | not))'
  # Finishing with nothing to do in another directory does not hide a real fault.
  printf '%s\n' 'import glob' 'for name in glob.glob("data" + "/*.csv"): int(open(name).read())' >p/src/main.py
  assert_exit 1 referee audit p --json && assert_json '.run | .plan.cwd == null and (.summary | contains("ValueError"))' && assert_not_contains err 'another directory'
  printf '%s\n' 'import os' 'open(os.path.dirname(os.path.abspath(__file__)) + "/../data/d.csv")' 'if os.path.isdir("data"): open("data/d.csv"), open("data/more.csv")' >p/src/main.py
  assert_exit 1 referee audit p --json && assert_json '.run | .plan.cwd == null and (.summary | contains("more.csv"))' && assert_contains err 'no further'
  # Nor does writing beside the file that it could not read.
  sed -i 's|"data/more.csv")|"./data/more.csv")\nopen(os.path.dirname(os.path.abspath(__file__)) + "/../data/log.txt", "w").write("done")|' p/src/main.py
  assert_exit 1 referee audit p --json && assert_json '.run | .plan.cwd == null and (.summary | contains("more.csv"))' && assert_contains err 'no further'
  mkdir p/output && sed -i '3,$d' p/src/main.py
  printf '%s\n' 'named = "data", "data/d.csv"' 'open(os.path.join(os.pardir, "output", "t.txt"), "w").write("2.5")' >>p/src/main.py
  assert_exit 1 referee audit p --json && assert_json '.run | .plan.cwd == "src" and .failed_elsewhere != null and .written[0].path == "output/t.txt"'
}

test_a_missing_module_is_a_fault_of_paths_only_if_the_package_has_it() {
  mkdir -p p/lib && echo 'print(1.25)' >p/lib/own.py
  printf '%s\n' 'import sys' 'sys.path.append("/Users/a/study/lib")' 'import own' >p/main.py
  assert_exit 1 referee audit p --json && assert_json '.run | .exit_code == 0 and (.earlier_attempts | length == 1)'
  sed -i '1a import not_installed' p/main.py
  assert_exit 1 referee audit p --json && assert_json '.run | .earlier_attempts == [] and .missing[0].names == ["not-installed"]' && assert_not_contains err 'path repair'
}

test_r_markdown_and_a_notebook_run_and_their_stored_outputs_count_for_nothing() {
  skip_unless_r_installed knitr
  create_study s && rm s/fit.py
  printf '%s\n' '```{r}' 'setwd(dirname(rstudioapi::getActiveDocumentContext()$path))' 'coef(lm(crop ~ rain, read.csv("data.csv")))' '```' >s/fit.Rmd
  sed -i '/^run:/d' s/claims.yaml
  assert_exit 0 referee audit s --json && assert_json '.run.patched[0].file == "fit.Rmd" and .claims[0].canary.outcome == "moved"'
  rm s/fit.Rmd
  format_notebook() { jq -n --arg code "$1" '{cells: [{cell_type: "code", source: ["%matplotlib inline\n", $code], outputs: [{text: "rain 2.004762"}]}]}' >s/fit.ipynb; }
  format_notebook 'open("data.csv")' && assert_exit 1 referee audit s --json && assert_json '.run.exit_code == 0 and .verdict == "unverifiable"'
  format_notebook 'import statistics; statistics.linear_regression(*zip(*(map(float, line.split(",")[1:]) for line in list(open("data.csv"))[1:])))'
  assert_exit 0 referee audit s
}

test_all_missing_libraries_are_listed_and_an_environment_supplies_them() {
  mkdir p && printf '%s\n' 'import os, absent_one' 'from absent_two.part import x' 'import helper' 'open("d.csv")' >p/main.py && : >p/helper.py && : >p/d.csv
  assert_exit 1 referee audit p --json
  assert_json '.run.missing[0] | .names == ["absent-one", "absent-two"] and (.install | contains("--install-dependencies"))'
  /usr/bin/python3 -m venv --without-pip env
  site=$(echo env/lib/python*/site-packages) && mkdir "$site/absent_two" && echo 'x = 1' >"$site/absent_two/part.py"
  echo 'import os; assert not os.access(__file__, os.W_OK)' >"$site/absent_one.py"
  assert_exit 1 referee audit p --env env --json && assert_json '.run.exit_code == 0'
  assert_error_code usage.bad_env referee audit p --env p
}

test_a_zip_and_a_commit_are_the_same_package_as_their_directory() {
  create_study s && assert_exit 0 referee audit s --json && tree=$(jq .source.tree_sha256 out)
  python3 -m zipfile -c s.zip s
  git -C s init -q && git -C s add . && git -C s commit -qm study && echo later >s/data.csv
  for source in s.zip "s@$(git -C s rev-parse HEAD)"; do assert_exit 0 referee audit "$source" --json && assert_json ".source.tree_sha256 == $tree"; done
  python3 -c 'import zipfile as z; z.ZipFile("out.zip", "w").writestr("../x", ""); z.ZipFile("big.zip", "w", z.ZIP_DEFLATED).writestr("x", bytes(300 << 20))'
  assert_error_code zip.invalid referee audit out.zip && assert_error_code zip.invalid referee audit big.zip
}

test_a_bundle_refuses_any_drift_but_that_of_line_endings() {
  create_study s && assert_exit 0 referee bundle s && cp out case.json && cp -R s pinned
  sed -i 's/$/\r/' s/data.csv && assert_exit 0 referee audit s --bundle case.json
  assert_exit 1 referee audit s --bundle case.json --run 'python3 fit.py other' && assert_contains out 'The bundle does not allow'
  for drift in 'echo >>s/fit.py' 'rm s/LICENSE' ': >s/new' 'ln -s data.csv s/link'; do
    rm -r s && cp -R pinned s && sh -c "$drift"
    assert_error_code bundle.drift referee audit s --bundle case.json
  done
}

# set_engine_answer FILTER: an engine whose answer is a good plan, so changed.
set_engine_answer() {
  jq -n "{commands: [[\"python3\", \"fit.py\"]], cwd: \".\", data: [\"data.csv\"], patches: [], reason: \"Only paths.\"} | $1" >answer.json
  referee audit s --command "cat $HOME/answer.json" --require-live --json >out 2>err || true
}

test_the_policy_alone_decides_on_an_engines_plan_and_patches() {
  create_study s && sed -i '/^run:/d' s/claims.yaml && mkdir s/old && echo plot,rain,crop >s/old/other.csv
  sed -i 's|"data.csv"|"/usr/author/data.csv"|' s/fit.py
  set_patch() { set_engine_answer ".patches = [{file: \"fit.py\", before: \"$1\", after: \"$2\"}]"; }
  set_patch /usr/author/data.csv data.csv && assert_json '.verdict == "reproduced" and .performed_by.investigate == "live" and (.run.patched | length == 1)'
  set_patch /usr/author/data.csv old/other.csv && assert_json '.run.patched == [] and (.run.refusals[0] | contains("not shown to be the same file"))'
  set_patch '\"crop\"' '\"rain\"' && assert_json '.run.patched == [] and (.run.refusals | length == 1)'
  set_patch '.slope' '.intercept' && assert_json '.run.patched == [] and (.run.refusals[0] | contains("more than a path"))'
  for change in '.commands = [["sh", "-c", "echo 2.004762"]]' '.commands[0] += ["../x"]' '.data = ["/etc/passwd"]' '.cwd = ".."'; do
    set_engine_answer "$change" && assert_json '.verdict == "unverifiable" and .run.plan == null'
  done
  set_engine_answer 'del(.cwd)' && assert_json '.error.code == "engine.no_answer"'
}

test_codex_proposes_a_plan_through_the_broker() {
  [ -d "$TEST_ROOT/engines" ] || skip_unless_installed "the engines (referee install-engines)"
  export REFEREE_ENGINES="$TEST_ROOT/engines"
  create_study s && sed -i '/^run:/d' s/claims.yaml
  start_provider '{"answer": {"commands": [["python3", "fit.py"]], "cwd": ".", "data": [], "patches": [], "reason": "The README."}}'
  assert_exit 0 referee audit s --engine codex --model gpt-5.6-sol --require-live --json
  assert_json '.model_calls.investigate | .performed_by == "live" and .usage.requests == 1 and (.thread_id | length > 8)'
}

test_the_evaluation_scores_the_rules_and_can_fail_an_engine() {
  assert_exit 0 referee evaluate --json
  assert_json '(.runs | length == 18) and (.rates | map_values(.right) == {"right plans": 15, "right data": 15, refusals: 6, abstentions: 3})
    and (.rates.abstentions.low * 1e4 | round) == 4385'
  echo '{"commands": [], "cwd": ".", "data": [], "patches": [], "reason": "No."}' >answer.json
  assert_exit 1 referee evaluate --command "cat $HOME/answer.json" --json
  assert_json '.rates["right plans"].right == 0 and .rates.abstentions.right == 3 and all(.runs[].proposal.call; .prompt_version != null)'
  edit_json answer.json '.commands = [["Rscript", "fit.R"]]' && assert_exit 1 referee evaluate --command "cat $HOME/answer.json" --json
  assert_json '.rates["right data"].right == 0 and any(.runs[].proposal.data; . != [])'
}

test_a_bundle_is_recorded_and_its_review_and_time_limit_are_obeyed() {
  create_study s && assert_exit 0 referee bundle s && cp out case.json
  assert_exit 0 referee audit s --bundle case.json --json
  assert_json ".source.bundle_sha256 == \"$(sha256sum <case.json | cut -c 1-64)\" and .plan.proposed == .run.plan"
  edit_json case.json '.allowedPlans[0].timeoutMs = 30000' && assert_exit 0 referee audit s --bundle case.json --json && assert_json '.run.limits.seconds == 30'
  edit_json case.json '.review.status = "draft"' && assert_error_code bundle.unapproved referee audit s --bundle case.json
}

test_an_engine_is_told_the_results_and_a_live_one_cannot_go_unasked() {
  create_study s && set_engine_answer . && assert_json '.error.code == "usage.not_live"'
  sed -i '/^run:/d' s/claims.yaml
  assert_exit 0 referee audit s --require-live --command "sh -c 'grep -q \"untrusted_results.*crop ~ rain\" && cat \$0' $HOME/answer.json"
}
