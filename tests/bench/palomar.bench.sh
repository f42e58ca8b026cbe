# shellcheck shell=sh disable=SC2016
# The corpus's example under Palomar's rubric. PALOMAR_REVIEW, if set, is a palomar-review that can reach it too.
if [ -z "${CORPUS:-}" ]; then
  echo "bench: Palomar's example is left out; give CORPUS=DIR" >&2
  exit
fi
# shellcheck source=tests/conformance/palomar_example.lib
. "$TESTS/conformance/palomar_example.lib"
create_example_registry

# An engine that knows each step by the first line of its prompt.
mkdir engine
{
  printf '#!/bin/sh\nread -r title\ncat >/dev/null\ncase $title in\n'
  jq -r '.steps[] | "\(.id) \(.prompt)"' policy/rubric.json | while read -r step prompt; do
    jq -r --arg title "$(head -n 1 "policy/$prompt")" '"\($title | @sh)) printf %s \(tojson | @sh) ;;"' "$example/steps/$step.json"
  done
  echo 'esac'
} >engine/answer
chmod 755 engine/answer

review="run --submission $id --engine command --command $PWD/engine/answer"
measure "Seven-pass review of a proof, instant engine" 10 "referee $review --render-result render"
cat >idle <<IDLE
for tool in open-review fetch-mechanical admit-case render-check next-pass synthesize; do "$BUILD/tools/\$tool" --help; done
for pass in 1 2 3 4 5 6 7; do "$BUILD/tools/sandbox" -- sh -c 'cat; :'; done
IDLE
measure "Only starting its tools, sandboxes and engine" 10 "sh idle" true
if [ -n "${PALOMAR_REVIEW:-}" ]; then measure "Seven passes, palomar-review" 10 "$PALOMAR_REVIEW --work-dir .referee $review"; fi

# fill_database DIRECTORY N: N more records. Only their paths cost a registration anything, so their contents are stubs.
fill_database() {
  awk -v count="$2" 'BEGIN {
    print "commit refs/heads/main\ncommitter test <test@localhost> 0 +0000\ndata 4\nFill\nfrom refs/heads/main^0"
    for (i = 1; i <= count; i++) {
      id = sprintf("PALOMAR-2026-01-01-%06d", i); hash = sprintf("%064d", i)
      n = split("entries/" id "-v1.json scores/" id "-v1.json renders/" id "-v1/" hash "/Challenge/index.html evidence/" id "-v1/" hash "/review.json " \
        "registrations/results/" id ".json registrations/submissions/" sprintf("%012d", i) ".json registrations/identities/" hash ".json", paths, " ")
      for (j = 1; j <= n; j++) printf "M 100644 inline %s\ndata %d\n%s\n", paths[j], length(id), id
    }
  }' | git --git-dir "$1" fast-import --quiet
}
# measure_from_snapshot TITLE COMMAND: each run starts from the same registry and work directory.
measure_from_snapshot() {
  rm -rf before && mkdir before && cp -a registry .referee github/repos github/github.json before
  measure "$1" 5 "$2" "sh -c 'rm -rf registry .referee github/repos && cp -a before/registry before/.referee . && cp -a before/repos before/github.json github && sync'"
}

here=$PWD
for entries in 100 10000; do
  mkdir "$here/$entries" && cd "$here/$entries" || exit
  host_example_on_github
  fill_database registry/database.git "$entries"
  # The example's dependency is too large to serve, so a small one stands in.
  mkdir library && echo Library >library/README.md && commit_all library && publish_repository library "$(jq -r '.project_dependencies[0].repository' "$example/mechanical-report.json")"
  jq ".project_dependencies[0].revision = \"$(git -C library rev-parse main)\"" "$example/mechanical-report.json" >report.json
  rm -r artifact-4* && edit_github_state '.repos["PalomarRegistry/PalomarSubmission"].runs = []'
  host_run "$example/github-run.json" "$example/github-jobs.json" report.json
  eval "referee $review" >/dev/null 2>&1
  measure_from_snapshot "Deliver on the stand-in for GitHub, $entries entries" "referee $review --apply"
  edit_record '.registration_consent = true | .registration_consent_review_sha256 = .review_sha256'
  measure_from_snapshot "Register, dry run, $entries entries" "referee register --submission $id --dry-run"
  measure_from_snapshot "Register, with two new forks, $entries entries" "referee register --submission $id"
  if [ -n "${PALOMAR_REVIEW:-}" ]; then
    rm -rf registry && cp -a before/registry . && edit_record '.status = "awaiting-review"'
    peer="$PALOMAR_REVIEW --work-dir peer"
    eval "$peer $review" >/dev/null 2>&1
    measure "Deliver, palomar-review" 5 "$peer $review --apply" true
    edit_record '.registration_consent = true | .registration_consent_review_sha256 = .review_sha256'
    measure "Register, dry run, palomar-review" 5 "$peer register --submission $id --dry-run --render-result render" true
  fi
  # shellcheck disable=SC2086 # a list of process ids
  kill $started && started= && trap - EXIT
done
