# shellcheck shell=sh
# install-library.sh LANGUAGE SOURCE PREFIX: installs one archive, wheel or source directory, and none of its dependencies.
set -e
if [ "$1" = r ]; then
  R CMD INSTALL --no-docs --no-byte-compile --library="$3/R" "$2"
else
  python3 -m pip install --quiet --no-index --no-deps --no-build-isolation --no-cache-dir --disable-pip-version-check \
    --ignore-installed --no-warn-script-location --prefix "$3" "$2"
fi
# The audit may run as another user.
chmod -R a+rX "$3"
