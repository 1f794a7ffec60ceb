# shellcheck shell=bash
# shellcheck disable=SC2154 # See below.
# What it takes to build the clients for each platform, on Debian x86-64. A platform has the name that .NET gives it.
# Whatever is fetched stays in CACHE, and the system is not changed. The script that sources this one has also sourced
# .ci/common.sh, and has a directory `scratch`.

readonly CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/tickwire
declare -rA TRIPLETS=([linux-x64]=x86_64-linux-gnu [linux-arm64]=aarch64-linux-gnu [win-x64]=x86_64-w64-mingw32)
# A library runs on the glibc that it was built for and on any later one, and players' systems are older than this one.
readonly OLDEST_GLIBC=2.28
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

# build_sodium PLATFORM DIRECTORY: from Debian's sources, since it has no build for Windows or for an older glibc.
build_sodium() {
  local options=(--disable-shared --with-pic --enable-minimal --disable-dependency-tracking)
  [[ $1 != win-* ]] || options+=(--disable-ssp) # MinGW's stack protector is a DLL, which a game would have to ship.
  mkdir "$scratch/sodium-$1"
  (
    cd "$scratch/sodium-$1" || exit
    debian deb-src "$THIS_SUITE" amd64 source libsodium
    cd libsodium-*/ || exit
    quietly autoreconf --install
    quietly ./configure --host="${TRIPLETS[$1]}" --prefix="$2" "${options[@]}" CC="$compiler $flags" CFLAGS=-O2
    quietly make -j 2 -C src install
    cp LICENSE "$2"
  )
}

# find_toolchain PLATFORM: sets `compiler`, its `flags`, and `sodium`, the prefix of that platform's libsodium.
find_toolchain() {
  [[ -n ${TRIPLETS[$1]:-} ]] || die "unknown platform '$1': choose from ${!TRIPLETS[*]}"
  compiler=${TRIPLETS[$1]}-gcc flags='' sodium=$CACHE/libsodium-$1
  command -v "$compiler" >/dev/null || die "cannot find $compiler: docs/clients.md lists the packages to install"
  if [[ $1 == linux-* ]]; then
    local processor=${compiler%%-*}
    local root=$CACHE/glibc-$1/$processor-conda-linux-gnu/sysroot
    cached "glibc-$1" from_conda linux-64 "sysroot_linux-${processor#x86_}=$OLDEST_GLIBC"
    # Debian's cross compiler looks in its own directories first, whatever the root.
    flags="--sysroot=$root -B$root/usr/lib64 -L$root/usr/lib64 -nostdinc"
    flags+=" -isystem $("$compiler" -print-file-name=include) -isystem $root/usr/include"
  fi
  cached "libsodium-$1" build_sodium "$1"
}

# cross_build PLATFORM SOURCES DIRECTORY CMAKE_OPTION...
cross_build() {
  local system=Linux
  [[ $1 != win-* ]] || system=Windows
  find_toolchain "$1"
  quietly cmake -S "$2" -B "$3" -DCMAKE_SYSTEM_NAME="$system" -DCMAKE_C_COMPILER="$compiler" -DCMAKE_C_FLAGS="$flags" \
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
  export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true
  export DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
  export MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
}
