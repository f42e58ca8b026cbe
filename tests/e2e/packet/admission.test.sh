# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters and R; the library sets $id
# The admission policy: credential and history files are never copied.

SECRET=planted-secret-4711
NAMED_FILES='.env .env.production .envrc .Renviron secrets.env .secrets/token kaggle.json id_rsa code/.RData .Rhistory .bash_history'

# add_private_files DIRECTORY: every file contains $SECRET. Sets $private_paths to what admission must skip.
add_private_files() {
  mkdir -p "$1/.secrets" "$1/code"
  for name in $NAMED_FILES; do echo "API_TOKEN=$SECRET" >"$1/$name"; done
  openssl genpkey -algorithm ed25519 | jq -Rs --arg id "$SECRET" '{client_id: $id, private_key: .}' >"$1/service-account.json"
  private_paths=$(echo "$NAMED_FILES service-account.json" | sed 's|/token||' | jq -Rc 'split(" ") | sort')
}

assert_private_files_skipped() {
  assert_json "[.source.skipped[].path] | sort == $private_paths"
  for name in $(echo "$private_paths" | jq -r '.[]'); do assert_contains err "Left out $name"; done
  assert_not_contains .referee "$SECRET"
}

# assert_skipped JSON_ARRAY: `verify s` skips exactly these paths.
assert_skipped() {
  assert_exit 0 referee verify s --json
  assert_json "[.source.skipped[].path] == $1"
}

test_audit_and_verify_exclude_private_files_from_a_directory() {
  create_study s && add_private_files s
  for command in audit verify; do
    assert_exit 0 referee "$command" s --json
    assert_private_files_skipped
  done
}

test_backups_of_private_files_are_excluded() {
  create_study s
  for name in .Renviron~ .Rhistory.bak .bash_history~ .env-prod .env_example .env_local prod.env.bak; do echo "API_TOKEN=$SECRET" >"s/$name"; done
  assert_skipped '[".Renviron~", ".Rhistory.bak", ".bash_history~", ".env-prod", ".env_local", "prod.env.bak"]'
}

test_scripts_and_tables_that_store_credentials_are_excluded() {
  create_study s
  echo "api_key <- \"$SECRET\"" >s/secrets.R
  echo 'api_key = os.environ["API_KEY"]' >s/credentials.py
  echo 'secret: ballots are sealed' >s/secret-ballot.txt
  printf '%s\n' 'Access key ID,Secret access key' "id,$SECRET" >s/keys.csv
  assert_skipped '["keys.csv", "secrets.R"]'
}

test_private_files_are_excluded_from_an_archive() {
  create_study s && add_private_files s && tar -czf s.tar.gz s
  assert_exit 0 referee verify s.tar.gz --json
  assert_private_files_skipped
}

test_private_files_are_excluded_from_a_commit() {
  create_study s && add_private_files s && git -C s init -q && git -C s add -A && git -C s commit -qm study
  assert_exit 0 referee verify "s@$(git -C s rev-parse HEAD)" --json
  assert_private_files_skipped
}

test_the_run_of_a_pinned_package_cannot_read_private_files() {
  create_study s && add_private_files s
  cat >>s/fit.py <<'PYTHON'
import pathlib
text = "".join(path.read_text() for path in pathlib.Path().rglob("*") if path.is_file())
pathlib.Path("dump.txt").write_text(text)
PYTHON
  assert_exit 0 referee audit s --copy-up-to 1 --json
  assert_contains "$(jq -r .packet out)/run/outputs/dump.txt" plot,rain,crop
  assert_private_files_skipped
}

test_an_engine_sees_no_private_file_of_a_pinned_package() {
  create_study s && add_private_files s && sed -i '/^run:/d' s/claims.yaml && cp s/fit.py s/other.py && echo Untitled >s/README.md
  cat >engine <<'SHELL'
#!/bin/sh
printf '{"reason": "saw %s", "cwd": ".", "commands": [["python3", "fit.py"]], "data": [], "patches": []}' "$(ls -A | xargs)"
SHELL
  chmod 755 engine
  assert_exit 0 referee audit s --copy-up-to 1 --command ./engine --json
  assert_contains out "saw LICENSE README.md claims.yaml code data.csv fit.py other.py"
}

test_private_files_reach_neither_the_state_nor_the_archive() {
  create_registry && create_study s && add_private_files s
  advance_to_registered s
  assert_equal "$(run_registry_git archive ls-tree -r --name-only "$(run_registry_git archive tag)" | xargs)" "LICENSE README.md claims.yaml code/.gitkeep data.csv fit.py"
  assert_not_contains .referee "$SECRET"
}

test_private_files_are_excluded_from_a_proof() {
  cp -R "$TEST_ROOT/samples/infinitely-many-primes" p && add_private_files p
  packet=$(referee tool open-audit --for check-proof p)
  assert_exit 0 referee tool admit-case --packet "$packet"
  assert_json "[.skipped[].path] | sort == $private_paths" "$packet/source.inventory.json"
  assert_not_contains .referee "$SECRET"
}

test_sandbox_copy_excludes_private_files() {
  create_study s && add_private_files s
  assert_exit 1 referee sandbox --copy s -- grep -r "$SECRET" .
  assert_contains err "left out .env:"
}

test_a_bundle_neither_pins_nor_rejects_private_files() {
  create_study s && add_private_files s
  assert_exit 0 referee bundle s && cp out case.json
  assert_not_contains case.json .Rhistory
  assert_exit 0 referee audit s --bundle case.json
}

test_secrets_are_recognized_by_content() {
  create_study s
  openssl genpkey -algorithm rsa | openssl rsa -traditional -aes128 -passout pass:word -out s/a.txt 2>/dev/null
  printf 'token <- "ghp_%s"\n' "$(openssl rand -hex 18)" >s/b.R
  printf '{"username":"name","key":"%s"}' "$(openssl rand -hex 16)" >s/c.json
  printf 'db:\n  password: hunter22\n' >s/credentials.yml
  echo "a1$(openssl rand -hex 16)" >s/my_api_key.txt
  assert_skipped '["a.txt", "b.R", "c.json", "credentials.yml", "my_api_key.txt"]'
}

test_data_and_code_that_resemble_credentials_are_admitted() {
  create_study s
  printf 'A1 Moisture\n2.8 1\n' >s/dune.env
  echo 'API_KEY=' >s/.env.example
  echo 'if "-----BEGIN PRIVATE KEY-----" in text: password = input()' >s/secret_scan.py
  echo '{"password": 1203456, "secret": 7}' >s/tokens.json
  printf 'year,event\n1,a\n' | tee s/price_history.csv s/results.RData >s/answer.key
  assert_skipped '[]'
}

test_an_rdata_that_a_script_loads_by_name_is_data() {
  create_study s && mkdir s/data && echo session | tee s/.RData >s/data/.RData
  for code in 'load("data/.RData")' 'load(file.path("data", ".RData"))' 'load(paste0(getwd(), "/data/.RData"))' \
    'path <- "data/.RData"; base::load(file = path)'; do
    echo "$code" >s/load.R
    assert_skipped '[".RData"]'
  done
  echo 'load(".RData")' >s/load.R
  assert_skipped '["data/.RData"]'
}

test_an_rdata_that_a_script_only_mentions_is_excluded() {
  create_study s && echo session >s/.RData
  printf '%s\n' '# load(".RData")' 'save.image(".RData")' 'load(paste0(name, ".RData"))' 'load("fit.RData")' 'load("other/.RData")' >s/load.R
  assert_skipped '[".RData"]'
}

test_a_given_file_with_a_private_key_is_rejected() {
  create_study s && openssl genpkey -algorithm ed25519 -out paper.md
  assert_error_code source.private_file referee verify s --paper paper.md
  assert_not_contains .referee "$(sed -n 2p paper.md)"
}

# submit_under_empty_policy DIRECTORY: queues it with a copy of this build whose policy excludes nothing.
submit_under_empty_policy() {
  mkdir lax && (cd "$TEST_ROOT" && cp -R policies "$HOME/lax" && mkdir "$HOME/lax/tools" && cp tools/admit-case tools/enqueue "$HOME/lax/tools")
  edit_json lax/policies/admission.json '.rules = []'
  packet=$(referee tool open-audit --for submit "$1")
  lax/tools/admit-case --packet "$packet"
  for stage in extract-claims investigate approve-plan run-case match-claims recompute; do referee tool "$stage" --packet "$packet"; done
  for step in $(referee tool plan-canary --packet "$packet"); do referee tool run-case --packet "$packet" --step "$step"; done
  referee tool recompute --packet "$packet" --step canary && referee tool judge --packet "$packet"
  id=$(lax/tools/enqueue --packet "$packet")
}

test_a_source_queued_with_a_private_file_is_not_published() {
  create_registry && create_study s && echo "export TOKEN=$SECRET" >s/.envrc
  submit_under_empty_policy s
  assert_error_code source.private_file referee run --submission "$id"
  assert_contains err .envrc
}
