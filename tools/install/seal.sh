#!/bin/sh
# seal.sh BUILD PROGRAM...: add to a build its data files, its source commit and SHA256SUMS, the manifest of every file it runs.
set -eu
umask 022
export LC_ALL=C

checkout=$(cd "${0%/*}/../.." && pwd)
cd "$1"
shift

# copy_directory SOURCE TARGET: a copy, because a symlink could be retargeted. An identical TARGET is not rewritten,
# because a running referee may be reading it.
copy_directory() {
  if [ -L "$2" ] || ! diff -r --no-dereference --exclude __pycache__ "$1" "$2" >/dev/null 2>&1; then
    rm -rf "$2" && mkdir "$2"
    tar -C "$1" -c --exclude __pycache__ . | tar -C "$2" -x --no-same-owner --no-same-permissions
    chmod -R a+rX "$2"
  fi
}
copy_directory "$checkout/pipelines" pipelines
copy_directory "$checkout/policies" policies
copy_directory "$checkout/tools/web/assets" web
ln -sfn "$checkout/samples" samples

is_commit() { printf %s "$1" | grep -Eqx '[0-9a-f]{40}'; }
archived=$(cat "$checkout/tools/install/archived-commit")
if [ -n "${REFEREE_COMMIT:-}" ]; then
  is_commit "$REFEREE_COMMIT" || { echo "seal: REFEREE_COMMIT must be 40 lower-case hex digits, got '$REFEREE_COMMIT'" >&2 && exit 2; }
  commit=$REFEREE_COMMIT commit_source=REFEREE_COMMIT
elif is_commit "$archived"; then
  commit=$archived commit_source="git archive"
elif [ -e "$checkout/.git" ] && commit=$(git -C "$checkout" rev-parse --quiet --verify HEAD); then
  if [ -n "$(git -C "$checkout" status --porcelain)" ]; then commit=$commit-dirty; fi
  commit_source="git checkout"
else
  commit=unknown commit_source=nothing
fi

write_if_changed() { cat >"$1.new" && if cmp -s "$1.new" "$1"; then rm "$1.new"; else mv "$1.new" "$1"; fi; }
echo "$commit" | write_if_changed COMMIT
# Outside the manifest, so that a checkout and an archive of one commit have one digest.
echo "$commit_source" | write_if_changed COMMIT.source

# Remove the tools of earlier builds, which would otherwise still run as commands.
printf '%s\n' "$@" >programs.list
find tools -maxdepth 1 ! -type d | grep -vxFf programs.list | xargs -r rm
{ cat programs.list && find COMMIT pipelines policies web -type f; } | sort | xargs -d '\n' sha256sum | write_if_changed SHA256SUMS
