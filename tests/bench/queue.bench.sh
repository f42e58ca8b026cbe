# shellcheck shell=sh
# PALOMAR_REVIEW, if set, is a palomar-review whose state repository is registry/state.git here.
# shellcheck source=tests/e2e/github.sh
. "$TESTS/e2e/github.sh"
export HOME="$PWD" XDG_CACHE_HOME="$PWD/cache"
export REFEREE_REGISTRY="$PWD/registry"
referee init registry >/dev/null 2>&1
id=$(referee submit "$SAMPLES/seedling-growth" 2>/dev/null)
git --git-dir registry/state.git show "main:submissions/$id/state.json" >record.json

# add_records FIRST LAST STATUS: copies of that record.
add_records() {
  awk -v first="$1" -v last="$2" -v status="$3" -v id="$id" '{ record = record $0 "\n" } END {
    print "commit refs/heads/main\ncommitter test <test@localhost> 0 +0000\ndata 4\nFill\nfrom refs/heads/main^0"
    sub(/awaiting-review/, status, record)
    at = index(record, id)
    for (i = first; i <= last; i++)
      printf "M 100644 inline submissions/%012d/state.json\ndata %d\n%s%012d%s\n", i, length(record), substr(record, 1, at - 1), i, substr(record, at + 12)
  }' record.json | git --git-dir registry/state.git fast-import --quiet
}

start_github "$BUILD/tests/fake-github"
trap 'kill $started' EXIT
host_repository state journal/state
jq -n --arg url "$github_url" '{extends: "github", repositories: {state: "journal/state"}, github: {api_url: $url, git_url: $url}}' >hosted.json

# measure_both COMMAND TITLE RUNS
measure_both() {
  measure "$2" "$3" "referee $1"
  measure "The same on the stand-in for GitHub, with no clone at hand" "$3" "referee $1 --registry hosted.json" "rm -rf cache"
  if [ -n "${PALOMAR_REVIEW:-}" ]; then measure "The same, palomar-review" 1 "$PALOMAR_REVIEW $1"; fi
}

add_records 1 999 awaiting-review
for records in 10000 100000; do
  add_records "$((records / 10))" "$((records - 1))" withdrawn
  git --git-dir registry/state.git repack -qadb
  measure_both rebuild-queue "Rebuild the queue of $records records" 3
  measure "Only Git fetching the state's directories" 5 "git clone -q --bare --depth=1 --filter=blob:none $github_url/journal/state.git outline" "rm -rf outline"
  measure_both list "List 1,000 open of those" 5
done
