# shellcheck shell=bash
# shellcheck disable=SC2154 # See below.
# What it takes to build the clients for each platform, on Debian x86-64. A platform has the name that .NET gives it.
# Whatever is fetched stays in CACHE, and the system is not changed. The script that sources this one has also sourced
# .ci/common.sh, and has a directory `scratch`.

readonly CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/tickwire
declare -rA TRIPLETS=([linux-x64]=x86_64-linux-gnu [linux-arm64]=aarch64-linux-gnu [win-x64]=x86_64-w64-mingw32)
THIS_SUITE=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
readonly THIS_SUITE

# quietly COMMAND...: shows the output only if the command fails.
quietly() {
  local output
  output=$("$@" 2>&1) || die "'$*' failed:"$'\n'"$(tail -n 40 <<<"$output")"
}

# cached NAME COMMAND...: unless CACHE has NAME, runs the command with a new directory as its last argument, to fill it.
cached() {
  local directory=$CACHE/$1
  [[ ! -f $directory/.complete ]] || return 0
  echo "preparing $directory" >&2
  rm -rf "$directory"
  mkdir -p "$directory"
  "${@:2}" "$directory"
  touch "$directory/.complete"
}

# debian TYPE SUITE ARCHITECTURE APT_GET_ARGUMENT...: apt-get on the system's mirror, as if nothing were installed.
debian() {
  local state=$scratch/apt-$1-$2-$3 mirror
  local apt=(apt-get -q -y -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o Dir::State::Lists="$state/lists" -o Dir::State::status="$state/status" -o Dir::Cache="$state"
    -o APT::Architecture="$3" -o APT::Architectures="$3" -o Acquire::Languages=none -o Acquire::Retries=3)
  if [[ ! -d $state ]]; then
    # shellcheck disable=SC2016 # apt-get fills it in.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $THIS_SUITE" | sed -n 1p)
    [[ -n $mirror ]] || die "apt has no source for Debian $THIS_SUITE"
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    touch "$state/status"
    echo "$1 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >"$state/sources.list"
    quietly "${apt[@]}" update
  fi
  quietly "${apt[@]}" "${@:4}"
}

# unpack_debian SUITE ARCHITECTURE 'PACKAGE...' DIRECTORY: makes a tree of the packages and all that they depend on.
unpack_debian() {
  local archives=$scratch/apt-deb-$1-$2/archives packages file link
  read -ra packages <<<"$3"
  debian deb "$1" "$2" install --download-only --no-install-recommends "${packages[@]}"
  for link in bin sbin lib lib64; do
    mkdir -p "$4/usr/$link"
    ln -s "usr/$link" "$4/$link"
  done
  for file in "$archives"/*.deb; do
    dpkg-deb --fsys-tarfile "$file" | tar -x --keep-directory-symlink -C "$4"
    rm "$file"
  done
  # An absolute link would lead out of the tree.
  find "$4" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
    ln -sfnr "$4$(readlink "$link")" "$link"
  done
}

# from_conda SUBDIRECTORY PACKAGE DIRECTORY
from_conda() {
  command -v micromamba >/dev/null || die "install micromamba, so that $2 can be fetched from conda-forge"
  rmdir "$3"
  quietly micromamba create -y -p "$3" --platform "$1" --override-channels -c conda-forge "$2"
}

# Debian has no libsodium for Windows, so it is built from Debian's sources.
build_sodium_for_windows() {
  mkdir "$scratch/sodium-source"
  (
    cd "$scratch/sodium-source" || exit
    debian deb-src "$THIS_SUITE" amd64 source libsodium
    cd libsodium-*/ || exit
    quietly autoreconf --install
    # MinGW's stack protector is a DLL of its own, which a game would have to ship.
    quietly ./configure --host="${TRIPLETS[win-x64]}" --prefix="$1/usr" --disable-shared --enable-minimal \
      --disable-ssp --disable-dependency-tracking CFLAGS=-O2
    quietly make -j 2 -C src install
    install -D -m 644 debian/copyright "$1/usr/share/doc/libsodium-dev/copyright"
  )
}

# Sets `sodium` to the prefix under which a platform's libsodium is installed.
find_sodium() {
  sodium=$CACHE/sodium-$1/usr
  case $1 in
    linux-x64) sodium=/usr ;;
    linux-arm64) cached "sodium-$1" unpack_debian "$THIS_SUITE" arm64 libsodium-dev ;;
    win-x64) cached "sodium-$1" build_sodium_for_windows ;;
    *) die "unknown platform '$1': choose from ${!TRIPLETS[*]}" ;;
  esac
}

# cross_build PLATFORM SOURCES DIRECTORY CMAKE_OPTION...
cross_build() {
  local system=Linux
  [[ $1 != win-* ]] || system=Windows
  find_sodium "$1"
  quietly cmake -S "$2" -B "$3" -DCMAKE_SYSTEM_NAME="$system" -DCMAKE_C_COMPILER="${TRIPLETS[$1]}-gcc" \
    -DCMAKE_PREFIX_PATH="$sodium" -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_LIBDIR=lib "${@:4}"
  quietly cmake --build "$3" --parallel 2
}

# Puts a .NET SDK on the path, unless one is there, and keeps it from calling home or leaving servers behind.
find_dotnet() {
  if ! command -v dotnet >/dev/null; then
    cached dotnet-10 from_conda linux-64 dotnet-sdk=10
    export DOTNET_ROOT=$CACHE/dotnet-10/lib/dotnet
    PATH=$PATH:$DOTNET_ROOT
  fi
  export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
  export DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
  export MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
}
