# shellcheck shell=sh
# Stand-ins for the three repositories, on loopback. micromamba, pip, R and the sandbox are real.

# start_repositories PACKAGE...: each is a jq object, as tests/fakes/repositories.py describes.
start_repositories() {
  skip_unless_installed micromamba
  mkdir "$HOME/repositories"
  (IFS=, && jq -n "[$*]") >"$HOME/repositories/packages.json"
  start_in_background /usr/bin/python3 "$TEST_ROOT/fakes/repositories.py" "$HOME/repositories"
  wait_until test -s "$HOME/repositories/port"
  origin=http://127.0.0.1:$(cat "$HOME/repositories/port")/token-of-the-operator
  export REFEREE_CONDA_CHANNEL="$origin/conda" REFEREE_CRAN_URL="$origin/cran" REFEREE_PYTHON_INDEX_URL="$origin/python"
  requests=$HOME/repositories/requests
}

# format_package SOURCE NAME VERSION [FIELDS]: prints a PACKAGE.
format_package() { printf '{source: "%s", name: "%s", version: "%s"%s}' "$1" "$2" "$3" "${4:+, $4}"; }

# write_script NAME LINE...: adds it to the package p, which has a data file.
write_script() {
  mkdir -p "p/$(dirname "$1")" && echo x >p/d.csv
  script=p/$1
  shift
  printf '%s\n' "$@" >"$script"
}

# audit_with_libraries ARGUMENTS...: p has no claims, so it is unverifiable. Sets $packet.
audit_with_libraries() {
  assert_exit 1 referee audit p --install-dependencies --json "$@"
  packet=$(jq -r .packet out)
}

assert_finished_with() {
  assert_json '.run | .exit_code == 0 and .missing == []'
  assert_contains "$packet/run/stdout.txt" "$1"
}
assert_not_requested() { assert_not_contains "$requests" "$1"; }
