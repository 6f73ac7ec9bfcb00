# shellcheck shell=bash
# Sourced by the other scripts. It moves to the project's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

say() { printf '==> %s\n' "$*"; }

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    command -v sudo >/dev/null || die "there is no sudo, so install those as root and run this again"
    sudo "$@"
  fi
}

# Installs those of the given Debian or Ubuntu packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This system has no apt-get. It needs its own equivalents of: $*"
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  say "Installing with apt-get: ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# unpack_program NAME
# Puts the program of the package of that name in build/unpacked/usr/bin. Installing the package
# would start a system service.
unpack_program() {
  [[ ! -x build/unpacked/usr/bin/$1 ]] || return 0
  if ! command -v apt-get >/dev/null; then
    say "This system has no apt-get. It needs its own $1 on PATH"
    return
  fi
  say "Unpacking with apt-get, into build/unpacked: $1"
  mkdir -p build/unpacked
  as_root apt-get update -qq
  (cd build/unpacked && apt-get download -qq "$1" && dpkg-deb --extract "$1"_*.deb . && rm "$1"_*.deb)
}

# From 22 it skips system headers, which halves its time. Where that is not packaged, 19 will do.
clang_tidy=clang-tidy-${HOPWAVE_CLANG_TIDY:-22}
# shellcheck disable=SC2034
lint_packages=(clang-19 clang-format-19 "$clang_tidy" git protobuf-compiler shellcheck)

python_bin=build/python/bin

# install_python_packages LIST...
# Installs the packages that scripts/python-LIST.txt pins, if they have changed, for $python_bin.
install_python_packages() {
  install_packages python3-venv
  [[ -x $python_bin/pip ]] || /usr/bin/python3 -m venv --clear build/python
  local list pins installed
  for list; do
    pins=scripts/python-$list.txt
    installed=build/python/installed-$list.txt
    cmp -s "$pins" "$installed" && continue
    say "Installing with pip, into build/python: $(xargs <"$pins")"
    "$python_bin/pip" install --quiet --no-compile --disable-pip-version-check --requirement "$pins"
    cp "$pins" "$installed"
  done
}

# One job a core, if there are 1.5 GB of memory for each.
job_count() {
  awk -v cores="$(nproc)" '/^MemTotal/ { n = int($2 / 1500000); print n < 1 ? 1 : n < cores ? n : cores }' \
    /proc/meminfo
}

install_build_packages() {
  local libraries
  mapfile -t libraries <scripts/debian-build.txt
  install_packages "${libraries[@]}" ca-certificates ccache cmake libboost-context-dev libgmock-dev \
    libgtest-dev ninja-build python3 "$@"
}

# configure PRESET [CMAKE_OPTION...]
configure() {
  if [[ $1 == release ]]; then
    install_build_packages
  else
    install_build_packages clang-19 libclang-rt-19-dev
    # Over a cache of another compiler, CMake would start again without the preset's sanitizer.
    set -- "$@" --fresh
  fi
  say "Configuring build/$1"
  cmake --preset "$@" | sed -n 's/^-- Hopwave: /==> /p'
}

# compile PRESET TARGET...
compile() {
  local preset=$1
  shift
  cmake --build "build/$preset" --parallel "$(job_count)" --target "$@"
}

# The option that compiles kernels for every kind of GPU, as programs for other hosts need.
# shellcheck disable=SC2034
readonly every_architecture=-UCMAKE_CUDA_ARCHITECTURES

# The one for this host's GPU, or for an H100 if it has none. It takes a fifth of the time.
one_architecture() {
  local capability
  capability=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | sort -u) || true
  [[ $capability =~ ^[0-9.[:space:]]+$ ]] || capability=9.0
  echo "-DCMAKE_CUDA_ARCHITECTURES=$(xargs printf '%s-real;' <<<"${capability//./}")"
}
