#!/usr/bin/env bash
# Builds the clients' packages into target/packages, with their checksums:
# clients/package.sh [c] [godot] [nuget] [unity] [web]
# PLATFORMS chooses from linux-x64, linux-arm64 and win-x64, and PACKAGES names another directory for the results.
# docs/clients.md lists what it needs.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=.ci/common.sh
source .ci/common.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# shellcheck source=clients/toolchains.sh
source clients/toolchains.sh

readonly KINDS=(c godot nuget unity web)
readonly BUILD=$PWD/target/clients/release
VERSION=$(sed -n 's/^project(tickwire VERSION \([0-9.]*\) .*/\1/p' clients/c/CMakeLists.txt)
readonly VERSION
read -ra platforms <<<"${PLATFORMS:-linux-x64 linux-arm64 win-x64}"
out=$(realpath -m "${PACKAGES:-target/packages}")

# install_for PLATFORM PROJECT PREFIX
install_for() {
  cross_build "$1" "clients/$2" "$BUILD/$2-$1" -DTICKWIRE_SAMPLES=OFF
  quietly cmake --install "$BUILD/$2-$1" --prefix "$3" --strip
}

# copy_library PLATFORM DIRECTORY: copies the shared library alone.
copy_library() {
  install_for "$1" c "$scratch/installed-$1"
  mkdir -p "$2"
  find "$scratch/installed-$1" \( -name libtickwire.so -o -name libtickwire.dll \) -exec cp {} "$2" \;
}

# libsodium asks that its notice goes wherever it does.
add_notice() {
  cp "$sodium/LICENSE" "$1/libsodium-notice.txt"
}

# archive FILE DIRECTORY ENTRY: the same files give the same bytes, whenever they were built.
archive() {
  find "$2/$3" -exec touch -d 2020-01-01T00:00Z {} +
  chmod -R u=rwX,go=rX "$2/$3"
  rm -f "$out/$1"
  if [[ $1 == *.zip ]]; then
    (cd "$2" && find "$3" | LC_ALL=C sort | TZ=UTC zip -q -X -@ "$out/$1")
  else
    tar -c --sort=name --owner=0 --group=0 --numeric-owner -C "$2" "$3" | gzip -n >"$out/$1"
  fi
}

package_c() {
  local platform name suffix
  for platform in "${platforms[@]}"; do
    name=tickwire-c-$VERSION-$platform
    install_for "$platform" c "$scratch/$name"
    add_notice "$scratch/$name"
    [[ $platform == win-* ]] && suffix=zip || suffix=tar.gz
    archive "$name.$suffix" "$scratch" "$name"
  done
}

package_godot() {
  local platform
  for platform in "${platforms[@]}"; do
    install_for "$platform" godot "$scratch/godot"
  done
  add_notice "$scratch/godot/addons/tickwire"
  archive "tickwire-godot-$VERSION.zip" "$scratch/godot" addons
}

package_nuget() {
  local platform
  for platform in "${platforms[@]}"; do
    copy_library "$platform" "$scratch/nuget/runtimes/$platform/native"
  done
  add_notice "$scratch/nuget"
  find_dotnet
  quietly dotnet pack clients/csharp/Tickwire.csproj --output "$out" --artifacts-path "$scratch/dotnet" \
    --source "$scratch/nuget" -p:Version="$VERSION" -p:NativeFiles="$scratch/nuget"
}

# unity_plugin OS BUILD_TARGET: says for which editor and which player a native library is.
unity_plugin() {
  cat <<END
PluginImporter:
  serializedVersion: 2
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {}
  - first:
      Editor: Editor
    second:
      enabled: 1
      settings:
        CPU: x86_64
        DefaultValueInitialized: true
        OS: $1
  - first:
      Standalone: $2
    second:
      enabled: 1
      settings:
        CPU: x86_64
END
}

# Unity ignores a packed file without a .meta. Each id comes from the file's path, so an upgrade keeps it.
write_unity_meta() {
  local path
  find "$1" -mindepth 1 ! -name '*.meta' -printf '%P\n' | while read -r path; do
    {
      echo 'fileFormatVersion: 2'
      echo "guid: $(sha256sum <<<"io.tickwire.client/$path" | cut -c 1-32)"
      [[ ! -d $1/$path ]] || echo 'folderAsset: yes'
      case $path in
        *.so) unity_plugin Linux Linux64 ;;
        *.dll) unity_plugin Windows Win64 ;;
      esac
    } >"$1/$path.meta"
  done
}

package_unity() {
  local root=$scratch/unity/package platform
  grep -q "\"version\": \"$VERSION\"" clients/csharp/Tickwire/package.json ||
    die "the version in clients/csharp/Tickwire/package.json is not $VERSION"
  mkdir "$scratch/unity"
  cp -r clients/csharp/Tickwire "$root"
  for platform in "${platforms[@]}"; do
    # Unity's desktop editor and player for Linux are x86-64.
    [[ $platform != *-x64 ]] || copy_library "$platform" "$root/Plugins/$platform"
  done
  [[ -d $root/Plugins ]] || die "the Unity package needs linux-x64 or win-x64 among PLATFORMS"
  add_notice "$root"
  write_unity_meta "$root"
  archive "io.tickwire.client-$VERSION.tgz" "$scratch/unity" package
}

package_web() {
  quietly clients/web/build.sh
  (cd clients/web && quietly npm pack --pack-destination "$out")
}

(($# > 0)) || set -- "${KINDS[@]}"
for kind; do
  declare -F "package_$kind" >/dev/null || die "unknown package '$kind': choose from ${KINDS[*]}"
done
mkdir -p "$out"
for kind; do
  "package_$kind"
done
cd "$out"
find . -maxdepth 1 -type f -iname "*tickwire*$VERSION*" -printf '%P\0' | LC_ALL=C sort -z | xargs -0 sha256sum |
  tee SHA256SUMS
