#!/usr/bin/env bash
# Runs the engine and the built packages on other platforms: .ci/platforms.sh [godot] [windows] [arm64]
# It is no part of a full .ci/run, because it takes programs from newer suites of Debian, of which sid moves. They are
# unpacked into ~/.cache/tickwire. It needs qemu-user, unzip, and the right to make a user namespace. CURRENT_JAR names
# a tickwire.jar that is already built. All traffic stays on loopback.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=.ci/common.sh
source .ci/common.sh
# shellcheck source=.ci/client-checks.sh
source .ci/client-checks.sh

# enter TREE: sets `inside` to a command that runs a program of that tree, where it sees `scratch` and CACHE too.
enter() {
  # shellcheck disable=SC2016 # The inner shell expands them.
  inside=(unshare --map-root-user --mount bash -ec '
    for shared in /dev /proc /sys "$1"; do mkdir -p "$0$shared" && mount --rbind "$shared" "$0$shared"; done
    mkdir -p "$0$2" && mount --bind "$2" "$0$2"
    exec env HOME="$1" "$(PATH=$PATH:/usr/sbin command -v chroot)" "$0" "${@:3}"' "$CACHE/$1" "$scratch" "$CACHE")
}

# Godot goes on after an error in a script, so its output is judged too.
run_godot() {
  local output status=0
  output=$(timeout 300 "${inside[@]}" "$@" 2>&1) || status=$?
  echo "$output"
  ((status == 0)) && ! grep -q -E 'SCRIPT ERROR|leaked|still in use' <<<"$output"
}

# new_godot_project NAME: copies a project out of the checkout, and gives it only the built add-on.
new_godot_project() {
  mkdir "$scratch/$1"
  find "clients/godot/$1" -maxdepth 1 -type f -exec cp {} "$scratch/$1" \;
  unzip -q "$scratch"/packages/tickwire-godot-*.zip -d "$scratch/$1"
  # A headless editor crashes as it quits if it has only just found an extension (godotengine/godot#111048).
  mkdir "$scratch/$1/.godot"
  echo res://addons/tickwire/tickwire.gdextension >"$scratch/$1/.godot/extension_list.cfg"
  quietly run_godot godot --headless --path "$scratch/$1" --import
}

part_godot() {
  cached godot unpack_debian sid amd64 'godot godot-template-release dash'
  enter godot
  "${inside[@]}" godot --version
  PLATFORMS=linux-x64 PACKAGES=$scratch/packages quietly clients/package.sh godot
  new_godot_project test
  new_godot_project arena
  sample_from_manual gdscript docs/godot.md >"$scratch/manual.gd"
  quietly run_godot godot --headless --path "$scratch/test" --check-only --script "$scratch/manual.gd"
  mkdir "$scratch/exported"
  quietly run_godot godot --headless --path "$scratch/test" --export-release Linux "$scratch/exported/game"

  start_zones
  zone_tickets editor
  check "Godot: the add-on" run_godot godot --headless --path "$scratch/test" -- "${tickets[@]}"
  zone_tickets exported
  check "Godot: an exported game" run_godot "$scratch/exported/game" --headless -- "${tickets[@]}"
  local arena=("${JAVA[@]}" -jar "$CURRENT_JAR" example serve "${TRUSTING[@]}" --matches 1 --grace 1s)
  listen_behind_bad_link neighbour "${arena[@]}"
  listen_behind_bad_link arena "${arena[@]}" --neighbour "$address" --neighbour-name eu-1 \
    --neighbour-key "$scratch/server.pub" --issuer-key "$scratch/issuer.key"
  check "Godot: the example game" run_godot godot --headless --path "$scratch/arena" \
    --script "$scratch/test/play_arena.gd" -- "$(ticket_for "$address")"
  await_checks "the add-on failed in Godot"
}

# try_engine NAME TICKWIRE_COMMAND...: runs the demo, a server for the C client in `echo`, and clients of a server here.
try_engine() {
  local name=$1 tickwire=("${@:2}")
  make_keys
  check "$name: the demo" timeout 300 "${tickwire[@]}" demo --players 2
  await_checks "the demo failed on $name"
  listen_behind_bad_link serve "${tickwire[@]}" serve "${TRUSTING[@]}" "${settings[@]}"
  check "$name: a server" timeout 300 "${echo[@]}" --ticket "$(ticket_for "$address")" --count 200 --rate 20 \
    --size 20000 --rebind-ms 2000
  listen_behind_bad_link here "${JAVA[@]}" -jar "$CURRENT_JAR" serve
  check "$name: its clients" timeout 300 "${tickwire[@]}" load "$address" --clients 5 --rate 20 --quiet "${settings[@]}"
  await_checks "the engine failed on $name"
}

# Debian 12's own wine is too old for a JDK. Wine loads a library as its own only if it bears this mark, which
# Debian adds to zlib as it installs the package.
unpack_wine() {
  local zlib=$1/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll
  unpack_debian trixie amd64 'wine64 dash coreutils' "$1"
  cp "$1/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$zlib"
  printf 'Wine builtin DLL\0' | dd of="$zlib" bs=1 seek=64 conv=notrunc status=none
}

part_windows() {
  cached wine-10 unpack_wine
  cached jdk-windows from_conda win-64 openjdk=24
  cached dotnet-windows from_conda win-64 dotnet-runtime=10
  enter wine-10
  use_new_wine_prefix "${inside[@]}" /usr/lib/wine/wineserver
  local wine=("${inside[@]}" /usr/lib/wine/wine64) settings=() echo=("$BUILD/linux-x64/tickwire-echo")
  start_wine "${wine[@]}"
  cross_build linux-x64 clients/c "$BUILD/linux-x64"
  find_current_jar
  cp "$CURRENT_JAR" "$scratch/tickwire.jar"
  try_engine "a Windows JDK" "${wine[@]}" "$CACHE/jdk-windows/Library/lib/jvm/bin/java.exe" "${JAVA[@]:1}" \
    --sun-misc-unsafe-memory-access=allow -jar "$scratch/tickwire.jar"

  PLATFORMS=win-x64 PACKAGES=$scratch/packages quietly clients/package.sh nuget
  build_dotnet Game
  start_zones
  check_story ".NET for Windows" "${wine[@]}" "$CACHE/dotnet-windows/dotnet/dotnet.exe" \
    "$scratch"/Game/bin/Debug/net*.0/Game.dll
  await_checks "the NuGet package failed under wine"
}

part_arm64() {
  cached jdk-arm64 unpack_debian trixie arm64 'openjdk-25-jre-headless libssl3t64'
  local root=$CACHE/jdk-arm64 settings
  local qemu=(qemu-aarch64 -cpu cortex-a72 -L "$root")
  local echo=("${qemu[@]}" "$BUILD/linux-arm64/tickwire-echo")
  cross_build linux-arm64 clients/c "$BUILD/linux-arm64" -DTICKWIRE_TESTS=ON
  check "AArch64: the C client's tests" timeout 600 "${qemu[@]}" "$BUILD/linux-arm64/tickwire-test"
  await_checks "the C client failed on AArch64"
  find_current_jar
  settings=(--set socketPath=LINUX --set cipherCode=LIBCRYPTO)
  try_engine AArch64 "${qemu[@]}" "$root/usr/lib/jvm/java-25-openjdk-arm64/bin/java" "${JAVA[@]:1}" \
    --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow -jar "$CURRENT_JAR"
}

run_parts 'godot windows arm64' "$@"
