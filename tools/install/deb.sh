#!/bin/sh
# deb.sh BUILD DIR: write a package for this machine's release of Debian or Ubuntu into DIR, and print its path.
set -eu
umask 022

build=$1 destination=$2
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT
tree=$temporary_directory/debian/referee
"${0%/*}/install.sh" "$build" "$tree/usr"
gzip -9n "$tree/usr/share/man/man1/referee.1"
cp "$tree/usr/share/doc/referee/LICENSE" "$tree/usr/share/doc/referee/copyright"

# dpkg-shlibdeps works only in what looks like a source package.
mkdir "$tree/DEBIAN" && : >"$temporary_directory/debian/control"
libraries=$(cd "$temporary_directory" && dpkg-shlibdeps -O debian/referee/usr/libexec/referee/referee debian/referee/usr/libexec/referee/tools/*)
version=$("$build/referee" --version | grep -oE '[0-9]+\.[0-9]+\.[0-9]+' | head -n 1)
architecture=$(dpkg --print-architecture)
cat >"$tree/DEBIAN/control" <<CONTROL
Package: referee
Version: $version
Architecture: $architecture
Maintainer: ${MAINTAINER:-root <root@localhost>}
Installed-Size: $(du -sk "$tree/usr" | cut -f 1)
Section: science
Priority: optional
Depends: ${libraries#shlibs:Depends=}, bubblewrap, ca-certificates, git, poppler-utils
Recommends: make, python3, python3-xlrd, r-base-core, tesseract-ocr
Suggests: nodejs, npm, python3-statsmodels
Description: peer reviewer for results that a machine can check
 It runs a study's code in a sandbox and recomputes its numbers, or checks a
 Lean proof, then reviews the result and, on consent, registers it.
CONTROL
package=$destination/referee_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zzstd --build "$tree" "$package" >&2
echo "$package"
