# shellcheck shell=sh

# measure TITLE RUNS COMMAND [PREPARE]: one row. PREPARE runs, untimed, before each run of COMMAND.
measure() {
  prepare=${4:-rm -rf .referee}
  hyperfine --shell none --style none --warmup 1 --runs "$2" --prepare "$prepare" --export-json timing.json "$3" 2>noise ||
    { cat noise >&2 && return 1; }
  eval "$prepare" >/dev/null 2>&1
  eval "/usr/bin/time --format %M --output memory $3" >/dev/null 2>&1
  printf '| %s | %.1f | %d |\n' "$1" "$(jq '.results[0].median * 1000' timing.json)" $(($(cat memory) / 1024))
}
