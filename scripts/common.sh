# Shared by the scripts beside it. Nothing here reads standard input or writes standard output.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
build=$root/build
venv=$build/venv
cmake_options=()

# Two scripts in one pipe must not install or build at the same time.
alone() {
  (
    flock 9
    "$@" 9<&-
  ) 9<"$root/scripts" </dev/null >&2
}

# install_missing PACKAGE...: does nothing on systems other than Debian and its relatives.
install_missing() {
  command -v dpkg-query >/dev/null || return 0
  local installed missing as_root=()
  installed=$(dpkg-query -W -f='${db:Status-Status} ${Package}\n' "$@" 2>/dev/null | sed -n 's/^installed //p') || true
  mapfile -t missing < <(printf '%s\n' "$@" | grep -vxFf <(echo "$installed"))
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || { echo "There is no sudo: install them as root, then try again."; return 1; }
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# The system's Python, since python3-dev holds its headers.
fill_venv() {
  install_missing python3-dev python3-venv
  local wanted=$root/scripts/requirements.txt
  cmp -s "$wanted" "$venv/requirements.txt" && return
  PATH=/usr/bin:$PATH python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$wanted"
  echo "$build/python" >"$("$venv/bin/python" -c 'import site; print(site.getsitepackages()[0])')/glconv.pth"
  cp "$wanted" "$venv/requirements.txt"
}

# Adds the Python package to the build. Afterwards, build/venv/bin/python can import it.
with_python() {
  alone fill_venv
  cmake_options+=(-DGLCONV_BUILD_PYTHON=ON "-DPython_EXECUTABLE=$venv/bin/python")
}

# Adds the MEX package, which lands in build/octave.
with_octave() {
  alone install_missing octave-dev "$@"
  cmake_options+=(-DGLCONV_BUILD_OCTAVE=ON)
}

# build_target TARGET: silent when nothing changed. GLCONV_WERROR=ON makes warnings errors.
build_target() {
  local packages
  mapfile -t packages < <(grep -v '^\(#\|$\)' "$root/scripts/packages")
  install_missing "${packages[@]}"
  if [[ -n ${GLCONV_WERROR:-}${cmake_options[*]} || ! (-f $build/build.ninja || -f $build/Makefile) ]]; then
    CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build" --log-level=WARNING "${cmake_options[@]}" \
      ${GLCONV_WERROR:+"-DGLCONV_WERROR=$GLCONV_WERROR"}
  fi
  cmake --build "$build" --target "$1" --parallel "$(nproc)" | sed -u '/Re-checking globbed\|no work to do/d'
}
