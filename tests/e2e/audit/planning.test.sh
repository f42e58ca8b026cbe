# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters and code

# write_package FILE=TEXT...: replaces ./p by a package of those files.
write_package() {
  rm -rf p && mkdir p
  for entry; do mkdir -p "p/$(dirname "${entry%%=*}")" && printf '%b\n' "${entry#*=}" >"p/${entry%%=*}"; done
}

# assert_plan EXPECTED [OPTION...]: the plan that is proposed and approved for ./p, as it would be typed.
assert_plan() {
  expected_plan=$1
  shift
  assert_exit 0 referee bundle p "$@"
  assert_equal "$(sed -n 's/^investigate: Proposed a plan: //p' err)" "$expected_plan"
}

r_model='lm(y ~ x, read.csv("d.csv"))'
python_model='smf.ols("y ~ x", pd.read_csv("d.csv")).fit()'
r_document='```{r}\nlm(y ~ x, read.csv("d.csv"))\n```'
notebook='{"cells": [{"cell_type": "code", "source": ["smf.ols(f, pd.read_csv(name)).fit()"]}]}'

test_the_document_with_the_papers_name_precedes_the_readme_and_other_scripts() {
  write_package "text/study.Rmd=$r_document" text/study.md=Results "other.R=$r_model" 'README.md=Run other.R.'
  assert_plan 'cd text && rmarkdown study.Rmd' --paper p/text/study.md
}

test_a_document_is_found_by_the_papers_title_and_prose() {
  sentence='We study whether the yield of winter wheat rises with the rain of the preceding autumn.'
  write_package "a.Rmd=$r_document" "b.Rmd=---\ntitle: Rain and winter wheat\n---\n$sentence\n$r_document"
  printf '# Rain and Winter Wheat\n\n%s\n' "$sentence" >submitted.md
  assert_plan 'rmarkdown b.Rmd' --paper submitted.md
}

test_the_rendered_file_decides_between_a_qmd_and_an_rmd() {
  write_package "manuscript.Rmd=$r_document" "manuscript.qmd=$r_document" 'manuscript.html=<meta content="quarto-1.6">'
  assert_plan 'rmarkdown manuscript.qmd'
  echo '<meta content="pandoc">' >p/manuscript.html
  assert_plan 'rmarkdown manuscript.Rmd'
}

test_a_manuscript_that_fits_no_model_runs_after_the_scripts() {
  write_package 'paper.Rmd=```{r}\nreadRDS("fit.rds")\n```' "z.R=saveRDS($r_model, 'fit.rds')" fit.rds=x
  assert_plan 'Rscript z.R && rmarkdown paper.Rmd'
}

test_a_manuscript_gets_its_stored_results_rebuilt_but_not_its_shipped_data() {
  write_package 'paper.Rmd=```{r}\nreadRDS("fit.rds")\nt.test(read.csv("d.csv"))\n```' "z.R=saveRDS($r_model, 'fit.rds')" \
    'clean.R=write.csv(read.csv("raw.csv"), "d.csv")' fit.rds=x d.csv=x raw.csv=x
  assert_plan 'Rscript z.R && rmarkdown paper.Rmd'
}

test_a_readme_slides_vignette_or_extension_is_never_planned() {
  write_package "README.Rmd=$r_document" "talk.Rmd=---\noutput: xaringan::moon_reader\n---\n$r_document" \
    "vignettes/a.Rmd=$r_document" "_extensions/a/paper.qmd=$r_document" "representation.Rmd=$r_document"
  assert_plan 'rmarkdown representation.Rmd'
}

test_a_python_quarto_document_gets_the_notebook_runner() {
  write_package "paper.qmd=\`\`\`{python}\n$python_model\n\`\`\`"
  assert_plan 'notebook paper.qmd'
}

test_a_default_goal_that_prints_help_is_not_taken() {
  write_package "a.R=$r_model" "b.R=$r_model" 'Makefile=.DEFAULT_GOAL := help\nall:\n\tRscript a.R\nhelp:\n\t@echo Rscript b.R'
  assert_plan 'make -B all'
}

test_auxiliary_goals_in_the_readme_are_not_taken() {
  write_package "a.R=$r_model" "b.R=$r_model" 'README.md=    make setup\n    make tables\n    make test\n    make pdf' \
    'Makefile=setup:\n\tRscript b.R\ntables:\n\tRscript a.R\ntest:\n\tRscript b.R\npdf:\n\tlatexmk ms.tex'
  assert_plan 'make -B tables'
}

test_a_goal_that_needs_an_unavailable_tool_is_replaced_by_its_scripts() {
  write_package "code/z.py=$python_model" "books/1.ipynb=$notebook" "books/2.ipynb=$notebook" "unused.R=$r_model" \
    'Makefile=PY := .venv/bin/python\nall: fit\n\tcd books && for n in 2 1; do jupyter execute $$n.ipynb; done\nfit:\n\t$(PY) code/z.py --quick >log'
  assert_plan 'python3 code/z.py --quick && cd books && notebook 2.ipynb && notebook 1.ipynb'
}

test_pattern_rules_and_text_functions_are_followed() {
  write_package "src/a.R=$r_model" "src/b.R=$r_model" "unused.R=$r_model" \
    'Makefile=OUT := $(patsubst src/%.R,out/%.txt,$(wildcard src/*.R))\nall: $(OUT)\n\tlatexmk ms\nout/%.txt: src/%.R\n\tRscript $< >$@'
  assert_plan 'Rscript src/a.R && Rscript src/b.R'
}

test_a_makefile_with_recursive_definitions_does_not_hang() {
  write_package "a.R=$r_model" 'Makefile=A = $(A) $(A) $(A) $(A) $(A)\nall: all\n\t$(MAKE) all\n\techo $(A)'
  assert_plan 'Rscript a.R'
}

test_a_scraper_is_not_planned_even_if_the_readme_says_to_run_it() {
  write_package 'get.py=open("d.csv", "w").write(requests.get(url).text)' "fit.py=$python_model" d.csv=x \
    'README.md=    python get.py\n    python fit.py'
  assert_plan 'python3 fit.py'
}

test_importing_a_module_that_fits_models_does_not_make_a_scraper_an_analysis() {
  write_package 'get.py=from util import fetch, estimate\nopen("d.csv", "w").write(requests.get(url).text)' \
    "util.py=def estimate():\n    $python_model\ndef fetch():\n    pass" 'fit.py=import util\nutil.estimate()'
  assert_plan 'python3 fit.py'
}

test_a_fallback_download_does_not_make_an_analysis_a_downloader() {
  write_package 'a.R=if (!file.exists("d.csv")) download.file(url, "d.csv")\nsummary(read.csv("d.csv"))' "b.R=$r_model" d.csv=x
  assert_plan 'Rscript a.R && Rscript b.R'
}

test_tests_applications_and_browser_scripts_are_not_planned() {
  write_package "report/fit.R=$r_model" "tests/a.R=test_that('a', $r_model)" "app.R=shinyApp($r_model)" \
    'docs/menu.js=$.getJSON("search.json")' 'chart.js=document.title = "d.csv"' "old/fit.R=$r_model"
  assert_plan 'cd report && Rscript fit.R'
}

test_a_script_that_would_rebuild_shipped_data_from_a_missing_input_is_not_planned() {
  write_package '1_clean.R=write.csv(read.csv("confidential.csv"), "d.csv")' "2_fit.R=$r_model" d.csv=x
  assert_plan 'Rscript 2_fit.R'
}

test_remaining_scripts_are_ordered_by_the_files_that_they_exchange() {
  write_package 'a.py=name = "fit.json"\nprint(open(name).read())' 'b.R=write_json(lm(y ~ x, read.csv("d.csv")), "fit.json")' \
    'c.py=pd.read_csv("raw.csv").to_csv("d.csv")' raw.csv=x
  assert_plan 'python3 c.py && Rscript b.R && python3 a.py'
}

test_numbers_order_scripts_across_directories() {
  write_package 'prepare/1_a.py=open("raw.csv")' "estimate/2_b.py=$python_model" prepare/raw.csv=x estimate/d.csv=x
  assert_plan 'cd prepare && python3 1_a.py && cd ../estimate && python3 2_b.py'
}

test_a_helper_that_nothing_sources_joins_the_session() {
  write_package 'functions.R=estimate <- function(d) lm(y ~ x, d)' 'a.R=estimate(read.csv("d.csv"))'
  assert_plan 'r-session functions.R a.R'
}

test_a_script_that_is_named_only_in_a_message_is_not_taken_to_be_sourced() {
  write_package 'a.R=write.csv(read.csv("raw.csv"), "d.csv")' "b.R=source('util.R')\nmessage('a.R')\n$r_model" util.R= raw.csv=x d.csv=x
  assert_plan 'Rscript a.R && Rscript b.R'
}

test_the_writer_of_a_table_that_the_paper_includes_is_added() {
  write_package "a.R=$r_model" "b.R=stargazer($r_model, out = 'two.tex')" "c.R=$r_model" 'README.md=Run a.R.' \
    'ms.tex=\\begin{document}\\input{two}\\end{document}' two.tex=1
  assert_plan 'r-session a.R b.R' --paper p/ms.tex
}

test_alternatives_in_the_readme_give_no_plan() {
  write_package "a.R=$r_model" "b.R=$r_model" 'README.md=Run either a.R or b.R.'
  referee bundle p >out 2>err || true
  assert_contains err 'Nothing says which of these gives the results: Rscript a.R, Rscript b.R'
}

test_a_cd_step_changes_the_directory_of_later_steps() {
  write_package 'a.py=print(1)' 'sub/b.py=open("d.csv")' sub/d.csv=x
  assert_exit 1 referee audit p --run 'python3 a.py && cd sub && python3 b.py' --json
  assert_json '.run.exit_code == 0'
}

test_a_cd_step_cannot_leave_the_package() {
  write_package 'a.py=print(1)'
  assert_exit 1 referee audit p --run 'python3 a.py && cd .. && python3 a.py' --json
  assert_json '.run.plan == null and (.run.summary | contains("lies outside the package"))'
}

test_the_readmes_rscript_commands_get_a_process_each() {
  write_package "a.R=$r_model" "b.R=$r_model" 'README.md=    Rscript b.R\n    Rscript a.R'
  assert_plan 'Rscript b.R && Rscript a.R'
}

test_a_helper_that_the_readme_lists_shares_the_session() {
  write_package "fit.R=m <- $r_model" 'plot.R=plot(m)' 'README.md=First run fit.R, and then run plot.R.'
  assert_plan 'r-session fit.R plot.R'
}

test_numbered_exhibits_do_not_displace_an_unnumbered_analysis() {
  write_package "table1.py=$python_model" "table2.py=$python_model" "robustness.py=$python_model"
  assert_plan 'python3 table1.py && python3 table2.py && python3 robustness.py'
}
