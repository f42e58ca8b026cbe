# shellcheck shell=bash
# Installs the explicit list on stdin into /env/base. Prints the variables that its activation scripts leave.
cat >/tmp/packages.txt
/installer/micromamba create --no-rc --yes --quiet --offline --root-prefix /env/installer --prefix /env/base \
  --file /tmp/packages.txt >&2 || exit
# The audit may run as another user.
chmod -R a+rX /env/base || exit

export CONDA_PREFIX=/env/base PATH="/env/base/bin:$PATH"
for script in /env/base/etc/conda/activate.d/*.sh; do
  # shellcheck disable=SC1090 # they come with the packages
  if [ -e "$script" ]; then . "$script" >&2; fi
done
env -0
