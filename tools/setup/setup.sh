#!/bin/sh
# setup.sh GROUP...: install whichever of the groups' Debian or Ubuntu packages are missing.
set -eu

list_packages() {
  case $1 in
    build)
      echo binutils bubblewrap dpkg-dev git libc6-dev meson ninja-build pkg-config poppler-utils python3 python3-xlrd \
        libarchive-dev libboost-dev libboost-filesystem-dev libcli11-dev libcurl4-openssl-dev libeigen3-dev libfmt-dev libgit2-dev \
        libgmock-dev libgtest-dev libgumbo-dev libpcre2-dev libpugixml-dev libreadstat-dev libseccomp-dev libssl-dev \
        libtomlplusplus-dev libutf8proc-dev libvalijson-dev libyaml-dev libzip-dev nlohmann-json3-dev zlib1g-dev
      ;;
    demo) echo r-base-core ;;
    test) echo curl iproute2 jq libarchive-tools locales openssl procps python3-xlwt util-linux ;;
    optional)
      echo chromium python3-pandas python3-pip python3-setuptools python3-statsmodels python3-wheel r-base-core r-cran-aer r-cran-dplyr r-cran-estimatr \
        r-cran-haven r-cran-knitr r-cran-openxlsx r-cran-rmarkdown r-cran-sandwich tesseract-ocr texlive-latex-recommended
      ;;
    lint) echo clang-format-22 clang-tidy-22 mypy shellcheck ;;
    fuzz) echo clang-22 libclang-rt-22-dev ;;
    bench) echo hyperfine jq r-cran-statcheck time ;;
    *)
      echo "setup: there is no group $1; GROUP is one of build, demo, test, optional, lint, fuzz, bench" >&2
      return 2
      ;;
  esac
}

run_as_root() {
  if [ "$(id -u)" -eq 0 ]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "setup: this needs root, and there is no sudo. As root, run: $*" >&2
    return 2
  fi
}

install_missing_packages() {
  missing=
  for package; do
    state=$(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) || true
    case $state in installed*) ;; *) missing="$missing $package" ;; esac
  done
  if [ -z "$missing" ]; then return; fi
  echo "setup: installing$missing" >&2
  run_as_root apt-get update -qq
  # shellcheck disable=SC2086 # a list of package names
  run_as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $missing >&2
}

# Ubuntu 24.04 gives user namespaces only to programs that an AppArmor profile names.
allow_bubblewrap() {
  restricted=$(cat /proc/sys/kernel/apparmor_restrict_unprivileged_userns 2>/dev/null) || return 0
  if [ "$restricted" != 1 ] || [ ! -d /etc/apparmor.d ] || bwrap --unshare-all --ro-bind / / true 2>/dev/null; then
    return
  fi
  profile=/etc/apparmor.d/referee-bwrap
  echo "setup: the sandbox needs user namespaces, so adding $profile to allow them to /usr/bin/bwrap" >&2
  run_as_root install -m 644 "${0%/*}/bwrap.apparmor" "$profile"
  run_as_root apparmor_parser --replace "$profile"
}

packages=
for group; do packages="$packages $(list_packages "$group")"; done
if ! command -v dpkg-query >/dev/null; then
  echo "setup: this is not Debian or Ubuntu, so install the equivalents of these yourself:$packages" >&2
  exit 0
fi
# shellcheck disable=SC2086 # a list of package names
install_missing_packages $packages
allow_bubblewrap
