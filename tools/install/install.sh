#!/bin/sh
# install.sh BUILD PREFIX: install a build under PREFIX. The installed tree is relocatable.
set -eu
umask 022

script_directory=$(cd "${0%/*}" && pwd)
checkout=$script_directory/../..
build=$1 prefix=$2
root=$prefix/libexec/referee
docs=$prefix/share/doc/referee

# Every program in tools/ is a command, so remove those of an older release.
rm -rf "$root" "$docs"
mkdir -p "$root" "$docs" "$prefix/bin" "$prefix/share/man/man1"
{ cut -c 67- "$build/SHA256SUMS" && printf '%s\n' SHA256SUMS COMMIT.source; } |
  tar -C "$build" -c --files-from - | tar -C "$root" -x --no-same-owner
tar -C "$checkout" -c --exclude __pycache__ --exclude .referee --exclude .lake --exclude samples/demo samples |
  tar -C "$root" -x --no-same-owner
tar -C "$checkout" -c README.md CHANGELOG.md LICENSE docs | tar -C "$docs" -x --no-same-owner
ln -s ../../../libexec/referee/samples "$docs"
chmod -R a+rX,go-w "$root" "$docs"
ln -sf ../libexec/referee/referee "$prefix/bin/referee"
install -D --mode 644 "$script_directory/completion.bash" "$prefix/share/bash-completion/completions/referee"
"$script_directory/manual.sh" "$root/referee" >"$prefix/share/man/man1/referee.1"
