# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters and Lean; the library sets $id

use_lean() {
  skip_unless_installed lean
  # So that the judge is compiled once for all tests.
  export XDG_CACHE_HOME="$TEST_ROOT/cache"
}
copy_sample() { use_lean && cp -R "$TEST_ROOT/samples/infinitely-many-primes" primes; }

# create_proof CHALLENGE SOLUTION [FILTER]: the directory p, whose configuration selects the theorem `claim`.
create_proof() {
  use_lean
  mkdir -p p && printf '%s\n' "$1" >p/Challenge.lean && printf '%s\n' "$2" >p/Solution.lean
  jq -n "{challenge_module: \"Challenge\", solution_module: \"Solution\", theorem_names: [\"claim\"],
    permitted_axioms: [\"propext\", \"Quot.sound\", \"Classical.choice\"]} | ${3:-.}" >p/comparator.json
}
assert_proof_passes() {
  assert_exit 0 referee check-proof --json "$@"
  assert_json '.status == "pass" and .diagnostics == [] and all(.warnings[]; .code != "render.missing_anchor")'
}
# assert_proof_rejected CODE DECLARATION: p fails for that reason and no other.
assert_proof_rejected() {
  assert_exit 1 referee check-proof p --json
  assert_json ".status == \"fail\" and (.diagnostics | length == 1 and (.[0] | .code == \"$1\" and .declaration == \"$2\"
    and (.summary | contains(\"$2\")) and .next_action != \"\"))"
}

test_the_sample_goes_from_submit_to_a_record_with_its_render() {
  copy_sample
  create_registry
  advance_to_registered primes
  entry=$(cat out)
  assert_state '.status == "registered" and .kind == "proof"'
  git clone -q registry/database.git database
  assert_json '.kind == "proof" and .title == "There are infinitely many primes" and .license == "MIT" and .review.reviewer_models == ["checklist:fixed-rules"]
    and .verification.method == "local-single-kernel" and (.formalization.theorem_names | length == 2)' "database/entries/$entry.json"
  assert_contains "database/entries/$entry.json" "\"lean_version\": \"$(lean --version | sed 's/.*version \([^,]*\).*/\1/')\""
  page=$(echo database/renders/*/*/index.html)
  assert_contains "$page" '<span id="decl-Euclid.infinitely_many_primes"></span>/-- Above every'
  assert_contains "$page" 'n &lt; p'
  assert_contains "$page" "local, single-kernel check"
  assert_exit 0 referee validate database
  for packet in .referee/submit-* ".referee/$id"; do assert_exit 0 referee replay "$packet"; done
}

test_a_model_reviews_the_sample_under_our_own_rubric() {
  copy_sample
  create_registry
  advance_to_submitted primes
  assert_exit 0 referee run --submission "$id" --command "$TEST_ROOT/fakes/fake-provider --answer"
  assert_json '[.checks[].step] == ["statement_alignment", "definition_fidelity", "literature_notability", "metadata"]
    and .checks[3].codes_checked == ["arxiv:math.NT", "msc2020:11A41"]' ".referee/$id/review.json"
  assert_contains ".referee/$id/prompts/statement_alignment.md" "Above every natural number"
}

test_a_sorry_is_found_however_deep() {
  create_proof 'theorem claim : 1 < 2 := sorry' 'import Deep
theorem claim : 1 < 2 := middle'
  printf '%s\n' 'opaque hidden : PLift (1 < 2) := ⟨sorry⟩' 'theorem middle : 1 < 2 := hidden.down' >p/Deep.lean
  assert_proof_rejected proof.sorry hidden
  assert_exit 0 referee replay .referee/check-proof-*
  assert_contains out "proof fail"
}

test_a_new_axiom_is_refused_even_if_the_configuration_permits_it() {
  create_proof 'theorem claim : False := sorry' 'axiom cheat : False
theorem claim : False := cheat'
  assert_proof_rejected proof.axiom claim
  edit_json p/comparator.json '.permitted_axioms += ["cheat"]'
  assert_exit 1 referee check-proof p
  assert_contains out '`cheat` cannot be permitted'
}

test_a_standard_axiom_must_be_permitted_too() {
  create_proof 'theorem claim (p : Prop) : p ∨ ¬p := sorry' 'theorem claim (p : Prop) : p ∨ ¬p := Classical.em p' '.permitted_axioms -= ["Classical.choice"]'
  assert_proof_rejected proof.axiom claim
}

test_native_decide_is_refused() {
  create_proof 'theorem claim : 2 ^ 10 = 1024 := sorry' 'theorem claim : 2 ^ 10 = 1024 := by native_decide'
  assert_proof_rejected proof.native_decide claim
}

test_a_weakened_statement_is_refused() {
  create_proof 'theorem claim (n : Nat) : 0 < n := sorry' 'theorem claim (n : Nat) (h : 0 < n) : 0 < n := h'
  assert_proof_rejected proof.statement claim
}

test_a_redefined_constant_is_refused() {
  create_proof 'def base := 2
def size := base
theorem claim : size = 3 := sorry' 'def base := 3
def size := base
theorem claim : size = 3 := rfl'
  assert_proof_rejected proof.redefined base
}

test_a_redefined_structure_is_refused() {
  create_proof 'structure Thing where n : Nat
theorem claim : Thing → False := sorry' 'structure Thing where
  n : Nat
  never : False
theorem claim : Thing → False := fun thing => thing.never'
  assert_proof_rejected proof.redefined Thing
}

# The statement mentions the structure only as the name inside a raw projection.
test_a_structure_redefined_behind_a_projection_is_refused() {
  check_text() {
    printf '%s\n' 'import Lean.Elab.Term' "structure Box where $1" 'def Hole : Type := Box' 'def box : Box := ⟨0⟩' 'def boxed : Hole := box' \
      'theorem claim : (by_elab return .proj `Box 0 (.const `boxed [])) = 0 := rfl'
  }
  create_proof "$(check_text 'n : Nat')" "$(check_text 'n : Nat' | sed 's/^structure Box where/structure Box where build ::/')" '.definition_names = ["Hole", "boxed"]'
  assert_proof_rejected proof.redefined Box
}

test_a_changed_kind_is_refused() {
  create_proof 'theorem claim : True := sorry' 'def claim : True := trivial'
  assert_proof_rejected proof.kind claim
}

test_a_missing_target_is_refused() {
  create_proof 'theorem claim : True := sorry' 'theorem other : True := trivial'
  assert_proof_rejected proof.missing_target claim
}

test_an_ill_typed_term_in_an_imported_module_is_refused() {
  create_proof 'theorem claim : False := sorry' 'import Forged
theorem claim : False := forged'
  printf '%s\n' 'import Lean.Elab.Command' 'set_option debug.skipKernelTC true in' \
    'run_meta Lean.addDecl (.thmDecl {name := `forged, levelParams := [], type := .const `False [], value := .const `True.intro []})' >p/Forged.lean
  assert_proof_rejected proof.ill_typed forged
}

test_a_build_that_alters_the_challenge_is_refused_and_leaves_the_source_alone() {
  create_proof 'theorem claim : False := sorry' '#eval IO.FS.writeFile "Challenge.lean" "theorem claim : True := sorry"
theorem claim : True := trivial'
  assert_exit 1 referee check-proof p --json
  assert_json '[.diagnostics[].code] == ["proof.challenge_altered", "proof.statement"]'
  assert_contains p/Challenge.lean False
}

test_the_challenge_may_not_import_the_project() {
  create_proof 'import Shared
theorem claim : two = 2 := sorry' 'import Shared
theorem claim : two = 2 := rfl'
  echo 'def two := 2' >p/Shared.lean
  assert_exit 1 referee check-proof p --json
  assert_json '[.diagnostics[].code] == ["proof.challenge_import"]'
}

test_a_limit_is_no_verdict_on_the_proof() {
  create_proof 'theorem claim : True := sorry' '#eval IO.sleep 600000
theorem claim : True := trivial'
  assert_error_code lean.unfinished referee check-proof p --timeout 3
  assert_contains err --timeout
}

test_a_subdirectory_with_a_lean_lakefile_module_files_and_quoted_names() {
  name='«a.b c».größer𝔽'
  statement="/-- 𝔽 -/ public theorem $name (n : Nat) : n < n + 1 :="
  create_proof '' '' ".challenge_module = \"Stated.«1.0»\" | .theorem_names = [\"$name\"]"
  mkdir -p top/inner/src/Stated && mv p/comparator.json top/inner
  printf 'module\n%s sorry\n' "$statement" >top/inner/src/Stated/1.0.lean
  printf 'module\ntheorem helper (n : Nat) : n < n + 1 := by omega\n%s helper n\n' "$statement" >top/inner/src/Solution.lean
  printf '%s\n' 'import Lake' 'open Lake DSL' 'package inner where srcDir := "src"' 'lean_lib Solution' >top/inner/lakefile.lean
  echo leanprover/lean4:v4.0.0 >top/lean-toolchain
  assert_proof_passes top --project-path inner
  assert_json ".challenge.declarations == [{name: \"$name\", first_line: 2, last_line: 2}] and .toolchain_honoured == false
    and any(.warnings[]; .code == \"proof.other_toolchain\")"
}

test_the_pinned_toolchain_is_used_when_elan_has_it() {
  create_proof 'theorem claim : True := sorry' 'theorem claim : True := trivial'
  mkdir -p .elan/toolchains decoy && ln -s "$(lean --print-prefix)" .elan/toolchains/leanprover--lean4---v9.9.9
  printf '#!/bin/sh\nexit 1\n' >decoy/lean && chmod +x decoy/lean
  PATH=$HOME/decoy:$PATH
  assert_error_code lean.missing referee check-proof p
  echo leanprover/lean4:v9.9.9 >p/lean-toolchain
  assert_proof_passes p
  assert_json '.lean_version != "9.9.9" and .toolchain_honoured == false'
}

# create_library DIRECTORY NAME MODULE: a Git package that defines `two`, which p pins.
create_library() {
  mkdir -p "$1" && printf '%s\n' 'def two := 2' 'theorem two_eq : two = 2 := rfl' >"$1/$3.lean"
  printf 'name = "%s"\n[[lean_lib]]\nname = "%s"\n' "$2" "$3" >"$1/lakefile.toml"
  commit_all "$1"
  printf 'name = "p"\n[[require]]\nname = "%s"\ngit = "file://%s"\nrev = "main"\n[[lean_lib]]\nname = "Solution"\n' "$2" "$HOME/$1" >p/lakefile.toml
  (cd p && assert_exit 0 lake update)
}

test_a_pinned_dependency_is_fetched_at_its_commit_and_judged_like_the_solution() {
  create_proof 'def two := 2
theorem claim : two = 2 := sorry' 'import Helper
theorem claim : two = 2 := two_eq'
  create_library helper helper Helper
  pinned=$(git -C helper rev-parse main)
  sed -i s/rfl/sorry/ helper/Helper.lean && commit_all helper
  assert_proof_passes p
  assert_json ".project_dependencies[0] | .revision == \"$pinned\" and .trusted == false"
  (cd p && assert_exit 0 lake update)
  assert_proof_rejected proof.sorry two_eq
  edit_json p/lake-manifest.json '.packages[0].rev = "main"'
  assert_error_code proof.bad_dependency referee check-proof p
}

test_a_trusted_library_is_supplied_built_and_read_only() {
  create_proof 'import Batteries
theorem claim : two = 2 := sorry' 'import Batteries
#eval discard (IO.FS.writeFile "/libraries/batteries/Batteries.lean" "").toBaseIO
theorem claim : two = 2 := two_eq'
  create_library trusted/batteries batteries Batteries
  assert_error_code lean.library_missing referee check-proof p
  assert_error_code lean.library_differs referee check-proof p --libraries trusted
  (cd trusted/batteries && lake build Batteries) >/dev/null 2>&1
  assert_proof_passes p --libraries trusted
  assert_json '.project_dependencies[0].trusted and .challenge.direct_imports == ["Batteries"]'
  assert_contains trusted/batteries/Batteries.lean two
}

test_each_bad_field_has_its_own_diagnostic_and_line_and_nothing_is_queued() {
  copy_sample
  create_registry
  sed -i 's/v0.4/v0.3/; s/license: MIT/license: Apache-2.0/; s/math.NT/math.ZZ/; s/\[11A41/&, 11A41/; s/relationship: adapts/relationship: background/; /self-assessed/d' \
    primes/formalization.yaml
  assert_exit 1 referee submit primes --json
  assert_json '[.diagnostics[] | [.code, .line]] == [["metadata.invalid", 1], ["metadata.invalid", 11], ["metadata.invalid", 12], ["metadata.invalid", 13],
    ["metadata.missing", 24], ["licence.mismatch", 9]]'
  assert_error_code proof.failed referee enqueue --packet .referee/submit-*
  assert_exit 0 referee list --all
  assert_equal "$(cat out)" ""
}

test_a_licence_with_terms_of_its_own_is_not_a_standard_one() {
  copy_sample
  echo "Notwithstanding any of the above, this software may not be used, copied or shown to anyone for any commercial or academic purpose." >>primes/LICENSE
  assert_exit 1 referee check-proof primes --json
  assert_json '[.diagnostics[].code] == ["licence.unknown"]'
}

test_a_declaration_with_no_name_of_its_own_stops_the_review_before_any_engine() {
  copy_sample
  create_registry
  for file in Challenge Solution; do echo 'instance : Nonempty (Fin 7) := ⟨0⟩' >>primes/$file.lean; done
  sed -i 's/^instance :/namespace Euclid\n&/' primes/*.lean
  name=$(cd primes && lean -i index Challenge.lean >/dev/null && jq -r '.decls | keys[] | select(contains("inst"))' index && rm index)
  sed -i '$d' primes/Solution.lean && echo "theorem ${name#Euclid.} : Nonempty (Fin 7) := ⟨0⟩" >>primes/Solution.lean
  edit_json primes/comparator.json ".theorem_names += [\"$name\"]"
  advance_to_submitted primes
  assert_error_code render.missing_anchor referee run --submission "$id"
  [ ! -e ".referee/$id/prompts" ] || fail "an engine was asked"
  assert_exit 0 referee run --submission "$id" --apply
  assert_state '.status == "verification-failed"'
}

test_the_checklist_tells_readers_what_they_must_audit() {
  copy_sample
  create_registry
  printf '%s\n' 'notation "⊤" => True' 'def answer : Nat := sorry' >>primes/Challenge.lean
  echo 'def answer : Nat := 1' >>primes/Solution.lean
  edit_json primes/comparator.json '.definition_names = ["answer"]'
  advance_to_reviewed primes
  assert_json '.outcome == "neutral" and (.warnings | join(" ") | test("`notation`.*supplies the body of answer.*no doc comment on answer"))' ".referee/$id/review.json"
}

test_a_source_that_is_not_plainly_a_proof_is_refused_with_the_remedy() {
  create_study s
  create_registry
  assert_error_code proof.no_configuration referee check-proof s
  echo '{"challenge_module": "C"}' >s/comparator.json
  assert_error_code usage.two_kinds referee submit s
  assert_error_code proof.bad_configuration referee check-proof s
  assert_contains err '`solution_module` is missing'
  echo '{"definitions_names": []}' >s/comparator.json
  assert_error_code proof.bad_configuration referee check-proof s
  assert_contains err 'did you mean `definition_names`'
}

test_the_solution_on_record_is_the_file_that_lake_built() {
  create_proof '/-- One
is less. -/
theorem claim : 1 < 2 := sorry' 'theorem claim : 1 < 2 := sorry'
  mkdir p/src && echo 'theorem claim : 1 < 2 := by decide' >p/src/Solution.lean
  printf 'name = "p"\n[[lean_lib]]\nname = "Solution"\nsrcDir = "src"\n' >p/lakefile.toml
  assert_proof_passes p
  assert_json '.solution.path == "src/Solution.lean" and .challenge.declarations[0].first_line == 1'
}

test_a_solution_may_generate_a_lemma_that_the_challenge_imports() {
  statement='theorem claim (o : Ordering) (h : o = .lt) : o.swap = .gt :='
  create_proof "import Std
$statement sorry" "$statement by rw [h, Ordering.swap]"
  assert_proof_passes p
}

test_every_sorry_is_named_and_so_is_what_differs_between_two_statements() {
  text='instance : Add Bool := ⟨or⟩
theorem claim : true + false = true := sorry
theorem other : True := sorry'
  create_proof "$text" "$text" '.theorem_names += ["other"]'
  assert_exit 1 referee check-proof p --json
  assert_json '[.diagnostics[] | .code + " " + .declaration] | sort == ["proof.sorry claim", "proof.sorry other", "proof.statement claim"]'
  assert_json '.diagnostics[0].evidence | contains("mentions instAddBool")'
}
