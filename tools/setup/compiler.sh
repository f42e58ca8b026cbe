#!/bin/sh
# compiler.sh DIR: print the path of g++ 16. Debian 12, Ubuntu 24.04 and GitHub's runners ship an older one, so where
# there is none on PATH, conda-forge's is installed in DIR.
set -eu

for name in ${CXX:+"$CXX"} g++ g++-16; do
  version=$("$name" -dumpversion 2>/dev/null) || continue
  if [ "${version%%.*}" -ge 16 ]; then command -v "$name" && exit; fi
done

prefix=$(realpath --canonicalize-missing "$1")
if [ ! -x "$prefix/g++" ]; then
  if ! conda=$(command -v micromamba || command -v conda); then
    echo "setup: referee needs GCC 16. Put its g++ on PATH, or micromamba or conda to fetch it, and run make again" >&2
    exit 2
  fi
  echo "setup: installing GCC 16 from conda-forge in $prefix" >&2
  rm -rf "$prefix/conda"
  # Exact versions, because a workflow may pin the digest of the resulting build.
  "$conda" create --yes --quiet --prefix "$prefix/conda" --override-channels --channel conda-forge \
    gxx=16.2.0 binutils=2.46.1 >&2
  ln -sf conda/bin/gcov "$prefix/gcov"
  # conda-forge's specs file would add this directory to the rpath of every program.
  rm -f "$prefix"/conda/lib/gcc/*/*/specs
  # shellcheck disable=SC2016 # for the wrapper to expand
  printf '#!/bin/sh\nexec "${0%%/*}/conda/bin/g++" --sysroot=/ "$@"\n' >"$prefix/g++"
  chmod +x "$prefix/g++"
fi
echo "$prefix/g++"
