# Shared by the scripts in this folder: installs missing packages and builds.
# Everything that it prints goes to standard error, which leaves standard output to gatework.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(ninja-build pkg-config)
while read -r part _ package; do
  [[ $part == "#" ]] || build_packages+=("$package")
done <"$root/cmake/packages.txt"
test_packages=(doctest-dev libboost-context-dev)
python_test_packages=(chromium libopenmpi-dev openmpi-bin python3-dev)
needed=()

say() { echo "gatework: $*" >&2; }

# On Debian and Ubuntu, installs those of the named packages that are missing.
need() {
  needed+=("$@")
  command -v apt-get >/dev/null || return 0
  local native installed package missing=() sudo=()
  native=$(dpkg --print-architecture)
  installed=$(dpkg-query -W -f ' ${Package}:${Architecture}=${db:Status-Status} ' "$@" 2>/dev/null) || true
  installed=${installed//:all=/=}
  installed=${installed//:$native=/=} # only another architecture's packages keep their suffix
  for package in "$@"; do
    [[ $installed == *" ${package%:"$native"}=installed "* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  say "installing ${missing[*]}"
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq >&2 </dev/null || true
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null </dev/null || {
    say "could not install them. As root, run: apt-get install ${missing[*]}"
    exit 1
  }
}

# build PRESET FOLDER [TARGET]: says nothing when there is nothing to do.
build() {
  local preset=$1 folder=$root/$2 target=${3:-all} log
  mkdir -p "$folder"
  (
    flock 9 # two scripts may start at once
    if [[ ! -e $folder/build.ninja || ! $folder/.configured-$preset -nt $root/CMakePresets.json ]]; then
      log=$(cmake -S "$root" --preset "$preset" 2>&1) || {
        echo "$log"
        say "cannot configure the build. It needs your system's packages for: ${needed[*]}"
        exit 1
      }
      touch "$folder/.configured-$preset"
    fi
    [[ $(ninja -C "$folder" -n "$target") != *"no work to do"* ]] || exit 0
    say "building; the first time takes a few minutes"
    ninja -C "$folder" -j "$(nproc)" "$target"
  ) >&2 </dev/null 9>"$folder/.lock"
}

# Installs Python packages into .venv, with pip's arguments.
need_python() {
  need python3-venv
  [[ -x $root/.venv/bin/pip ]] || python3 -m venv "$root/.venv"
  say "checking the Python packages in .venv"
  "$root/.venv/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
}

# run_tests FOLDER [CTEST ARGUMENT]...: CTest ends with a list of the tests that it skipped.
run_tests() {
  local folder=$root/$1
  shift
  [[ -z ${GATEWORK_DATA:-} ]] || GATEWORK_DATA=$(realpath -e "$GATEWORK_DATA")
  ctest --test-dir "$folder" --output-on-failure --no-tests=error "$@"
  grep -E '^skipped' "$folder/Testing/Temporary/LastTest.log" || true
}
