# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters
# A submission as Palomar's server and workflows leave it, on the stand-in for GitHub.

hash_file() { sha256sum <"$1" | cut -c 1-64; }
ones=1111111111111111111111111111111111111111
run_url=https://github.com/PalomarRegistry/PalomarSubmission/actions/runs

create_palomar_policy() {
  mkdir -p policy/prompts policy/schemas && echo Judge. >policy/prompts/materiality.md
  cp "$TEST_ROOT"/policies/review/schemas/* policy/schemas
  jq '.rubric_dialect as $dialect | {schema_version: 10, minimum_score: 4, finding_comment_policy: "all", registry_scores: $dialect.registry_scores,
    step_result: $dialect.versions["10"].step_result, steps: ({classification: ["classification"], statement_alignment: ["statement_alignment", "clarity"],
      definition_fidelity: ["definition_fidelity"], literature_notability: ["notability", "literature"], proof_account: ["proof_alignment"], synthesis: []}
    | to_entries | map({id: .key, score_keys: .value, prompt: "prompts/materiality.md", required: (.key != "proof_account"),
      inputs: ["policy:prompts/materiality.md", "challenge_source", "all_previous_results"],
      requires_declaration_coverage: (.key | contains("_")), requires_classification_coverage: (.key == "classification")}))}' \
    "$TEST_ROOT/policies/profiles/palomar.json" >policy/rubric.json
  commit_all policy
}

# create_palomar_registry: the registry, a library on GitHub, and a project in the directory `lab` that depends on it.
create_palomar_registry() {
  start_github "$TEST_ROOT/fakes/fake-github"
  mkdir state database library lab
  echo State >state/README.md && commit_all state
  echo '{"properties": {"title": {"maxLength": 300}}}' >database/schema-v3.json && echo '{}' >database/scores-v1.json && commit_all database
  create_palomar_policy
  host_palomar state policy database
  fix_clock 2030-01-01T00:00:00Z
  echo Library >library/README.md && commit_all library && publish_repository library community/library
  for file in Challenge.lean Solution.lean comparator.json lakefile.toml lean-toolchain LICENSE; do echo "-- $file" >"lab/$file"; done
  printf '%s\n' 'project: {description: " A bound. ", license: MIT, authors: &people [A. Person], responsible_maintainers: *people}' \
    'classification: {arxiv: [math.CO], msc2020: [11E10]}' >lab/formalization.yaml
  commit_all lab && publish_repository lab Lab/Project
  runs=0
}

# create_verified_submission [REPORT_FILTER] [RECORD_FILTER]: a new submission of the project's newest commit. Sets $id.
create_verified_submission() {
  runs=$((runs + 1))
  id=$(printf 'sub%09d' "$runs")
  commit=$(git -C lab rev-parse main)
  format_file_record() { echo "{path: \"$1\", sha256: \"$(hash_file "lab/$1")\"}"; }
  jq -n "{id: $runs, name: \"Verify submission $id\", path: \".github/workflows/submission.yml\", head_branch: \"main\", head_sha: \"$ones\",
    event: \"workflow_dispatch\", status: \"completed\", conclusion: \"success\", run_attempt: 1, html_url: \"$run_url/$runs\"}
    | .display_title = .name | .created_at = \"2029-01-01T00:00:00Z\" | .updated_at = .created_at" >run.json
  echo '{"jobs": [{"id": 1, "name": "verify", "status": "completed", "conclusion": "success", "run_attempt": 1}]}' >jobs.json
  jq -n "{schema_version: 1, status: \"pass\", stage: \"complete\", checked_at: \"2029-01-01T00:00:00Z\", workflow_url: \"$run_url/$runs\",
    submission: {submission_id: \"$id\", authorization: {relationship: \"maintainer\"}}, mathlib_cache: {required: true, available: false},
    source: {repository: \"Lab/Project\", commit: \"$commit\", repository_url: \"https://github.com/Lab/Project\", tree_url: \"https://github.com/Lab/Project/tree/$commit\"},
    challenge: ($(format_file_record Challenge.lean) + {module: \"Challenge\", lines: 301, bytes: 9, direct_imports: [], dependencies: [], trust_level: \"high\"}),
    solution: ($(format_file_record Solution.lean) + {module: \"Solution\"}), formalization: $(format_file_record formalization.yaml), lakefile: ($(format_file_record lakefile.toml) + {format: \"toml\"}),
    comparator: {path: \"comparator.json\", challenge_module: \"Challenge\", solution_module: \"Solution\", theorem_names: [\"bound\"], definition_names: [], permitted_axioms: []},
    license: ($(format_file_record LICENSE) + {declared_identifier: \"MIT\", detected_identifier: \"MIT\"}), lean_toolchain: \"leanprover/lean4:v4.33.1\", lean_toolchain_path: \"lean-toolchain\",
    classification: {arxiv: [{code: \"math.CO\"}], msc2020: [{code: \"11E10\"}]},
    provenance: {result_origin: \"original\", repository_role: \"substantive-development\", responsible_maintainers: [], related_formalizations: [],
      mathematical_sources: [{relationship: \"inspired\", note: \"A private aside.\"}]},
    project_dependencies: [{name: \"library\", repository: \"community/library\", url: \"u\", revision: \"$(git -C library rev-parse main)\"}, {name: \"here\", path: \".\"}]}
    | (.comparator_commit, .lean4export_commit, .landrun_commit, .nanoda_commit) = \"$ones\" | ${1:-.}" >report.json
  host_run run.json jobs.json report.json
  jq "{schema_version: 2, status: \"pass\", format: \"verso-html\", entrypoint: \"Challenge/index.html\", rendered_at: .checked_at, workflow_url: \"$run_url/999\",
    source: (.source | del(.tree_url) + {challenge_sha256: \"$(hash_file lab/Challenge.lean)\", project_path: \"\", challenge_path: \"Challenge.lean\", solution_path: \"Solution.lean\",
      comparator_config_path: \"comparator.json\", lakefile_path: \"lakefile.toml\", lean_toolchain_path: \"lean-toolchain\"})}
    | (.verso_commit, .landrun_commit, .renderer_commit) = \"$ones\"" report.json >result.json
  create_one_page_render render result.json && host_render render
  jq -n "{schema_version: 1, id: \"$id\", status: \"awaiting-review\", repository: \"Lab/Project\", commit: \"$commit\", submitter: \"private-login\",
    created_at: \"2029-01-01T00:00:00Z\", authorization: {relationship: \"maintainer\"}, run: {id: $runs}, push_verified: true,
    push_proof: {schema_version: 1, method: \"oauth\", binding: \"same-account\", verified_at: \"then\", commit: \"$commit\", repository_id: 5, principal: {id: 6}}}
    | ${2:-.}" >record.json
  edit_repo state sh -c "mkdir -p submissions/$id && cp '$HOME/record.json' submissions/$id/state.json"
}

run_review() { referee run --submission "$id" --command "$TEST_ROOT/fakes/fake-provider --answer" "$@"; }
# What Palomar's server does when the submitter consents.
record_server_consent() { edit_state '.registration_consent = true | .registration_consent_review_sha256 = .review_sha256'; }
prepare_registration() {
  create_verified_submission "$@"
  assert_exit 0 run_review
  assert_exit 0 run_review --apply
  record_server_consent
}
