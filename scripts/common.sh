# What scripts/run and scripts/test share. Source it; everything it prints goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { echo "pagedex: $*" >&2; }

# install_packages PACKAGE...: Debian packages that are not installed yet. Fails where it cannot install them.
install_packages() {
  local package missing=() as_root=()
  command -v apt-get >/dev/null || return 1
  for package in "$@"; do
    # Newer releases have renamed some libraries with a t64 suffix.
    [[ $(dpkg-query -W -f '${Status}' "$package" "${package}t64" 2>/dev/null) == *"ok installed"* ]] ||
      missing+=("$package")
  done
  [ ${#missing[@]} = 0 ] && return
  if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || return 1
    if [ -t 0 ]; then as_root=(sudo); else as_root=(sudo -n); fi
  fi
  say "installing ${missing[*]}"
  ${as_root[@]+"${as_root[@]}"} apt-get update -qq >&2 || true
  ${as_root[@]+"${as_root[@]}"} env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null </dev/null
}

find_python() {
  local name
  for name in ${PYTHON:-} python3 python3.14 python3.13 python3.12 python3.11; do
    if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$name"
      return
    fi
  done
  say "Python 3.11 or later is needed (install it, or name it in \$PYTHON)"
  return 1
}

# is_current FOLDER EXTRAS: whether the environment was made from this checkout's pyproject.toml, with these extras.
is_current() { [ -x "$1/bin/python" ] && [ "$(cat "$1/.made-from" 2>/dev/null)" = "$(recipe "$2")" ]; }

recipe() { echo "$root $1 $(cksum <"$root/pyproject.toml")"; }

# make_environment FOLDER EXTRAS
make_environment() {
  local python
  python=$(find_python)
  if ! "$python" -c 'import ensurepip' 2>/dev/null; then
    install_packages python3-venv || { say "Python's venv module is needed (apt install python3-venv)"; return 1; }
  fi
  say "installing into $1; this takes a minute, once"
  "$python" -m venv "$1" >&2
  "$1/bin/python" -m pip install --quiet --disable-pip-version-check --editable "$root${2:+[$2]}" >&2 </dev/null
  "$1/bin/python" -m compileall -q "$root/connector" >&2 # pip leaves an editable package uncompiled
  recipe "$2" >"$1/.made-from"
}
