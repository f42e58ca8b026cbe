# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters, R and shell; lib.sh sets $id
# shellcheck source=tests/e2e/broken_package.sh
. "$TEST_ROOT/e2e/broken_package.sh"

test_a_claim_after_an_unrelated_r_error_holds_and_has_its_canary() {
  write_package fit.R "$read_data" 'map <- draw_map(d)' "$print_fit"
  audit_package && assert_claim_holds
  assert_json '.claims[0].canary.outcome == "moved" and (.run.as_submitted | contains("exited with status 1"))'
  assert_exit 0 referee replay "$(jq -r .packet out)"
}

test_a_claim_after_an_unrelated_python_error_holds() {
  write_package fit.py "$python_imports, absent" 'def draw(d): absent.plot(d)' 'def main():' '    d = pd.read_csv("data.csv")' '    draw(d)' \
    "    $python_fit" 'if __name__ == "__main__":' '    main()'
  audit_package && assert_claim_holds
  assert_json '.run.failures | map([.line, .is_consequence]) == [[1, false], [2, true]]'
}

test_a_claim_after_a_failed_chunk_holds() {
  write_package fit.Rmd '```{r, fig.cap = undefined_caption}' "$read_data" 'stop("no map")' '```' 'Text `r undefined_value`.' '```{r}' "$print_fit" '```'
  audit_package && assert_claim_holds
  assert_json '.run.failures | map(.line) | sort == [2, 3, 5]'
}

test_a_claim_after_a_failed_cell_holds() {
  write_package fit.ipynb "$(jq -n '{cells: [$ARGS.positional[] | {cell_type: "code", source: .}]}' --args "$python_imports" 'x = 1
1 / 0' 'not python at all' 'd = pd.read_csv("data.csv")' "$python_fit")"
  audit_package && assert_claim_holds
  assert_json '.run.summary | contains("fit.ipynb, cell 2, line 2: ZeroDivisionError")'
}

test_a_claim_after_a_failed_script_holds() {
  write_package first.sh 'echo "Error: no disk" >&2; exit 3' && write_package fit.R "$read_data" "$print_fit"
  audit_package --run 'sh first.sh && Rscript fit.R' && assert_claim_holds
  assert_json '.run.failures[0] | .file == "sh first.sh" and .message == "Error: no disk"'
}

test_a_model_holds_if_only_the_statement_that_was_to_print_it_failed() {
  write_package fit.R "$read_data" 'm <- lm(crop ~ rain, d)' 'models <- list(m)' 'absent::make_table(models)'
  audit_package && assert_claim_holds
}

test_a_sourced_script_carries_on_too() {
  write_package part.R 'library(absent)' "$read_data" && write_package main.R 'source("part.R")' "if (sys.nframe() == 0) $print_fit"
  audit_package && assert_claim_holds && assert_json '.run.failures | map([.file, .line]) == [["part.R", 1]]'
}

test_what_was_computed_before_a_timeout_is_kept() {
  write_package fit.Rmd '```{r}' "$read_data" "$print_fit" '```' '```{r}' 'Sys.sleep(600)' '```'
  audit_package --timeout 6 && assert_claim_holds && assert_json '.run.ending == "time-limit" and .claims[0].canary.outcome == "moved"'
}

test_a_slow_statement_does_not_cost_the_claims_after_it() {
  write_package fit.R 'absent()' 'repeat Sys.sleep(0.1)' "$read_data" "$print_fit"
  audit_package --timeout 16 --no-canary && assert_claim_holds && assert_json '.run.failures[1].message | contains("--timeout")'
  rm p/fit.R && write_package fit.py 'absent()' 'while True: __import__("time").sleep(1)' "$python_imports" 'd = pd.read_csv("data.csv")' "$python_fit"
  audit_package --timeout 40 --no-canary && assert_claim_holds
}

test_an_r_object_that_a_failed_statement_should_have_changed_taints_its_readers() {
  for statement in 'd <- absent(d)' 'd$crop[2] <- absent()' 'for (i in 1:2) if (i) d <- absent(d)' 'change <- function() d <<- absent(d); change()' \
    'weights <- 1; weights <- absent(); d <- d[weights > 0, ]' 'rows <- absent(); try(d <- d[rows, ])' 'load("absent.RData")' \
    'source("absent.R")' 'for (name in "d") assign(name, absent(get(name)))' 'change <- function(table) table[, x := absent()]; change(d)'; do
    write_package fit.R "$read_data" "$statement" "fit <- function() $print_fit" 'invisible(fit())' 'cat("rain 2.004762\n")'
    audit_package && assert_claim_depends_on 'fit.R, line 2'
  done
}

test_a_python_object_that_a_failed_statement_should_have_changed_taints_its_readers() {
  for statement in 'd = d[d.absent > 0]' 'd.dropna(subset=["absent"], inplace=True)' 'alias["crop"] = alias.absent' 'clean(d)' \
    'for frame in (d.copy(), d): frame["crop"] = frame.absent'; do
    write_package fit.py "$python_imports" 'def clean(frame): frame["crop"] = frame.absent' 'd = alias = pd.read_csv("data.csv")' "$statement" \
      "$python_fit" 'print("rain 2.004762")'
    audit_package && assert_claim_depends_on 'fit.py, line'
  done
}

test_an_object_that_is_assigned_anew_is_sound_again() {
  write_package fit.R "$read_data" 'd <- absent(d)' "$read_data" "$print_fit"
  audit_package && assert_claim_holds
}

test_a_shipped_file_that_a_failed_statement_should_have_written_taints_its_readers() {
  for statement in 'write.csv(absent(), "data.csv")' 'path <- "data.csv"; write.csv(absent(), path)' \
    'save_as <- function(x, name) write.csv(x, paste0(name, ".csv")); save_as(absent(), "data")' \
    'paths <- list(clean = "data.csv"); { write.csv(absent(), paths$clean); png("a.png") }' 'x <- (; write.csv(x, "data.csv")' \
    'tools::pskill(Sys.getpid(), 9); write.csv(women, "data.csv")'; do
    write_package clean.R "$statement" && write_package fit.R "$read_data" "$print_fit" && write_package note.R 'cat("rain 2.004762\n")'
    audit_package --run 'Rscript clean.R && Rscript fit.R && Rscript note.R' && assert_claim_depends_on 'clean.R, line 1'
  done
}

test_a_file_that_a_failed_statement_could_not_have_written_stays_sound() {
  write_package fit.R 'absent::draw(read.csv("data.csv"), "map.png")' 'for (v in 1:2) write.csv(absent(), paste0("table_", v, ".csv"))' "$read_data" "$print_fit"
  audit_package && assert_claim_holds
}

test_taint_passes_through_a_file_that_the_run_writes() {
  write_package clean.R "$read_data" 'd <- absent(d)' 'dir.create("derived"); saveRDS(d, "derived/clean.rds")'
  write_package fit.R 'd <- readRDS("derived/clean.rds")' "$print_fit"
  audit_package --run 'Rscript clean.R && Rscript fit.R' && assert_claim_is_unconfirmed
}

test_the_output_of_a_tainted_statement_confirms_nothing() {
  for output in 'print(coef(m))' 'writeLines(format(coef(m)), "table.txt")' 'absent::make_table(m)'; do
    write_package fit.R "$read_data" 'm <- lm(crop ~ rain, d)' 'm <- update(m, . ~ . + absent)' "$output"
    # The first fit has the paper's numbers, so only it may be their source.
    audit_package && assert_json '.claims[0].verdict != "reproduced" and all(.numbers[] | select(.status != "unchecked"); .source.line == 2)'
  done
}

test_a_mismatch_in_a_finished_run_fails_though_the_code_sets_a_seed() {
  write_wrong_table 'set.seed(1); unrelated <- rnorm(1)' && assert_json '.counts.failed == 1'
}

test_a_mismatch_after_a_skipped_error_does_not_fail() {
  write_wrong_table 'absent()' && assert_json '.counts | .failed == 0 and .unverifiable == 1'
}

test_a_mismatch_that_depends_on_a_seed_does_not_fail() {
  write_wrong_table 'set.seed(1); d$age[sample(240, 40)] <- 40'
  assert_json '.counts.failed == 0 and ([.claims[].canary.outcome | select(. == "seed-dependent")] | length == 1)'
}

test_each_kind_of_python_seed_is_changed() {
  skip_unless_python_installed pandas
  mkdir p && printf '%s\n' 'import random, numpy as np, pandas as pd' 'random.seed(1); np.random.seed(1)' \
    'print(random.random(), np.random.rand(), np.random.default_rng(1).random(), pd.Series(range(9999)).sample(1, random_state=1).item(),' \
    'random.Random(1).random() / 2, np.random.Generator(np.random.PCG64(seed=1)).random() / 2, sep="\n")' >p/fit.py
  audit_package && packet=$(jq -r .packet out)
  assert_exit 0 referee tool run-case --packet "$packet" --step reseeded
  assert_equal "$(sort -u "$packet/run/stdout.txt" "$packet/reseeded/stdout.txt" | wc -l)" 12
}

test_a_typed_number_in_an_unfinished_run_neither_holds_nor_fails() {
  write_package fit.R "$read_data" 'm <- lm(crop ~ rain, d)' 'cat("rain 2.005\n")' 'absent()'
  audit_package && assert_json '.claims[0] | .verdict == "unverifiable" and .canary.outcome == "hard-coded"'
}

test_a_run_that_finishes_without_a_required_library_does_not_hold() {
  write_package fit.R 'require(absent)' 'requireNamespace("optional", quietly = TRUE)' "$read_data" "$print_fit"
  audit_package && assert_claim_holds && assert_json '.run | .exit_code == 0 and .missing[0].names == ["absent"]'
}

test_a_study_with_a_skipped_error_cannot_be_registered() {
  create_study s && echo 'absent()' >>s/fit.py && create_registry
  advance_to_submitted s && assert_contains err 'unverifiable'
  assert_exit 0 referee run --submission "$id" && assert_exit 0 referee run --submission "$id" --apply
  referee consent --submission "$id" >/dev/null 2>&1 || true
  assert_exit 2 referee register --submission "$id"
  assert_equal "$(list_entries)" ''
}

test_the_fixes_quote_each_error_once_with_its_file_and_line() {
  skip_unless_r_installed dplyr
  write_package fit.R 'library(dplyr)' "$read_data" 'e <- d %>% mutate(k = no_such_function(rain))' 'print(e)' 'stop("again")' 'stop("again")'
  audit_package
  assert_json '.fixes[:2] | (.[0] | contains("fit.R, line 3") and contains("could not find function \"no_such_function\""))
    and .[1] == "Fix the error at fit.R, line 5 and in 1 more statement: again"'
}

test_a_path_that_fails_after_a_skipped_error_is_repaired() {
  write_package fit.R 'library(absent)' 'd <- read.csv("C:/Users/author/study/data.csv")' "$print_fit"
  audit_package && assert_claim_holds && assert_json '.run.repairs.aliases | length == 1'
}

test_the_output_limit_holds_while_errors_are_skipped() {
  write_package fit.py 'open("data.csv").absent' 'while True: print("x" * 1000)'
  audit_package --max-output 1M && assert_json '.run.ending == "output-limit"'
}

test_a_package_that_was_never_started_gives_its_cause_once() {
  mkdir p && echo 'regress crop rain' >p/main.do
  for digit in 1 2 3 4 5 6 7 8; do echo "It rose (b = 2.0$digit, SE = 0.025)." && echo; done >p/paper.md
  assert_exit 1 referee audit p
  assert_not_contains out 'did not finish' && assert_not_contains err 'did not finish'
  assert_equal "$(grep -c 'needs Stata' out)" 1
}

test_a_quarto_document_runs_with_its_includes_and_without_its_cache() {
  write_package _data.qmd '```{r}' "$read_data" '```'
  write_package paper.qmd '---' 'format: pdf' '---' '{{< include _data.qmd >}}' '```{r}' '#| cache: true' 'stopifnot(knitr::is_latex_output())' "$print_fit" '```'
  assert_exit 0 referee audit p --paper p/paper.md --json && assert_json '.run.written | all(.path | contains("cache") | not)'
}

test_a_git_lfs_pointer_that_the_code_reads_is_named() {
  write_package fit.R "$read_data" "$print_fit"
  printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 1234\n' 0 >p/data.csv
  audit_package && assert_json '.fixes[0] | contains("Git LFS pointer in place of data.csv")'
}

test_a_document_that_a_script_renders_needs_neither_its_format_nor_latex() {
  skip_unless_r_installed rmarkdown
  for format in absent::handout pdf_document; do
    write_package fit.Rmd '---' 'title: Crops' "output: $format" '---' '```{r}' "$read_data" "$print_fit" '```'
    write_package main.R 'rmarkdown::render("fit.Rmd", clean = FALSE)'
    assert_exit 0 referee audit p --run 'Rscript main.R' --no-canary
  done
}
