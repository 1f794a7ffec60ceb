#!/usr/bin/env bash
# Checks the C client and its C# binding: .ci/clients.sh [lint] [install] [test] [fuzz] [scenes] [interop] [packages]
# FUZZ_SECONDS is the time for each fuzz target. CURRENT_JAR and RELEASE_JAR name tickwire.jar files that are already
# built. All traffic stays on loopback.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=.ci/common.sh
source .ci/common.sh
# shellcheck source=.ci/client-checks.sh
source .ci/client-checks.sh

# build NAME CMAKE_OPTION...
build() {
  cmake -S clients/c -B "$BUILD/$1" -DTICKWIRE_TESTS=ON --log-level=WARNING "${@:2}" >/dev/null
  cmake --build "$BUILD/$1" --parallel 2 -- --silent >/dev/null
}

build_with_sanitizers() {
  build sanitized -DCMAKE_BUILD_TYPE=Debug -DTICKWIRE_SANITIZE=ON
}

# c_enum NAME PREFIX: prints the names in an enum of tickwire.h.
c_enum() {
  gcc -E -P clients/c/include/tickwire.h | tr -d ' \n' | sed -E "s/.*typedefenum$1\{([^}]*)\}.*/\1/; s/TICKWIRE_$2//g"
}

# The Godot add-on passes these on by number.
check_godot_enums() {
  local script c_name prefix godot_name names
  script=$(cat clients/godot/addon/*.gd | tr -d ' \t\n')
  while read -r godot_name c_name prefix; do
    names=$(sed -E "s/.*enum$godot_name\{([^}]*[^,}]),?\}.*/\1/" <<<"$script")
    [[ $(c_enum "tickwire_$c_name" "$prefix") == "$names" ]] ||
      die "the Godot add-on's $godot_name differs from tickwire_$c_name"
  done <<END
Cause cause
Mode mode
Receipt receipt
Retry retry RETRY_
Trust trust
_Event event_type EVENT_
END
}

part_lint() {
  check_godot_enums
  find clients/c clients/godot/src -name '*.[ch]' -print0 | xargs -0 clang-format --dry-run --Werror
  printf '%s\0' clients/{c/src,c/samples,godot/src}/*.c |
    xargs -0 -P 2 -I {} clang-tidy --quiet --config-file=clients/c/.clang-tidy {} -- -std=c11 -Iclients/c/include

  g++ -fsyntax-only -Wall -Wextra -Werror -x c++ clients/c/include/tickwire.h

  sample_from_manual c docs/c-client.md | gcc -fsyntax-only -std=c11 -Wall -Wextra -Werror -Iclients/c/include -x c -

  build plain
  local symbols
  symbols=$(nm -A "$BUILD/plain/libtickwire-static.a" --format=sysv)
  ! grep -E '\|\.(bss|data|data\.rel|data\.rel\.local)$' <<<"$symbols" || die "the C client has a global variable"
  ! grep -E ':(m|c|re)alloc ' <<<"$symbols" | grep -v -E ':(client|socket)\.c' ||
    die "the C client allocates outside the files that create it"
}

# Builds a sample as a game would: from an installed copy, by the CMake package and by pkg-config.
part_install() {
  local prefix=$scratch/prefix sample=$PWD/clients/c/samples/echo.c library flags
  build plain
  cmake --install "$BUILD/plain" --prefix "$prefix.moved" >/dev/null
  mv "$prefix.moved" "$prefix"
  ! grep -r -I /usr/ "$prefix" || die "the installed copy needs files of the machine that built it"
  library=$(find "$prefix" -name libtickwire.so)
  ! ldd "$library" | grep libsodium || die "libsodium is not inside the shared library"
  diff <(public_functions) <(nm -D --defined-only -j "$library" | sort) ||
    die "the shared library's exports are not those of tickwire.h"

  mkdir "$scratch/game"
  cat >"$scratch/game/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.16)
project(game C)
find_package(tickwire REQUIRED)
foreach(library tickwire tickwire-static)
  add_executable(with-\${library} "$sample")
  target_link_libraries(with-\${library} tickwire::\${library})
endforeach()
add_library(plugin SHARED "$sample")
target_link_libraries(plugin tickwire::tickwire-static)
END
  cmake -S "$scratch/game" -B "$scratch/game" -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
  cmake --build "$scratch/game" >/dev/null
  ! nm -D "$scratch/game/libplugin.so" | grep -E ' (tickwire|sodium)_' ||
    die "a plug-in exports the static library's symbols"
  read -ra flags < <(PKG_CONFIG_PATH=${library%/*}/pkgconfig pkg-config --cflags --libs tickwire)
  gcc "$sample" "${flags[@]}" -Wl,-rpath,"${library%/*}" -o "$scratch/game/with-pkg-config"
  for sample in "$scratch"/game/with-*; do
    "$sample" --help >/dev/null
  done
}

part_test() {
  build_with_sanitizers
  "$BUILD/sanitized/tickwire-test"
  "$BUILD/sanitized/tickwire-winsock-test"
}

# The corpus and any input that fails stay in the build directory.
part_fuzz() {
  build fuzz -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS_RELWITHDEBINFO='-O1 -g' -DTICKWIRE_SANITIZE=ON \
    -DTICKWIRE_FUZZ=ON -DTICKWIRE_TESTS=OFF -DTICKWIRE_SAMPLES=OFF
  local target
  for target in ticket receive; do
    mkdir -p "$BUILD/fuzz/$target-corpus"
    if ! (cd "$BUILD/fuzz" && "./tickwire-fuzz-$target" -max_total_time="${FUZZ_SECONDS:-5}" -max_len=1500 \
      -len_control=0 -timeout=20 "$target-corpus") >"$scratch/fuzz.log" 2>&1; then
      tail -n 60 "$scratch/fuzz.log" >&2
      die "fuzzing $target found a fault"
    fi
    echo "ok: fuzzing $target: $(grep '^Done' "$scratch/fuzz.log")"
  done
}

# Mono has no reference assemblies for .NET Standard 2.0. Those of 4.6.1 are the nearest, and lack all that is newer.
build_csharp() {
  local mcs=(mcs -langversion:7 -warnaserror -optimize)
  "${mcs[@]}" -sdk:4.6.1 -noconfig -target:library -out:"$BUILD/Tickwire.dll" clients/csharp/Tickwire/*.cs
  "${mcs[@]}" -r:"$BUILD/Tickwire.dll" -out:"$BUILD/tickwire-echo.exe" clients/csharp/Echo/*.cs
  "${mcs[@]}" -r:"$BUILD/Tickwire.dll" -out:"$BUILD/tests.exe" clients/csharp/Test/*.cs
  sample_from_manual csharp docs/c-client.md >"$scratch/Manual.cs"
  "${mcs[@]}" -r:"$BUILD/Tickwire.dll" -target:library "$scratch/Manual.cs"
}

run_c() {
  timeout 100 "$BUILD/sanitized/tickwire-$1" "${@:2}"
}

run_csharp() {
  LD_LIBRARY_PATH=$BUILD/plain timeout 100 mono "$BUILD/$1" "${@:2}"
}

ends_with() {
  local output
  ! output=$("${@:2}" 2>&1) && grep -- "$1" <<<"$output"
}

# A token is good for one join.
echo_by_ticket() {
  run_c echo --ticket "$1" && ends_with 'token reused' run_c echo --ticket "$1"
}

# download_map TICKET FILE
download_map() {
  run_c download "$1" "$2" arena/1 input=latest snapshot=latest chat=reliable &&
    (($(stat -c %s "$2") == 512 * 512))
}

test_against() {
  local name=$1 jar=$2
  local tickwire=("${JAVA[@]}" -jar "$jar") moving=(--rebind-ms 2000)
  listen_behind_bad_link serve "${tickwire[@]}" serve "${TRUSTING[@]}" --set allowGuests=true
  local echo_address=$address
  listen_behind_bad_link game "${tickwire[@]}" example serve "${TRUSTING[@]}"
  check "$name: the example game's map" download_map "$(ticket_for "$address")" "$scratch/$name-map"
  listen "$scratch/narrow.log" "${tickwire[@]}" proxy "$echo_address" --mtu 600
  check "$name: a narrow path" run_c echo "$address" --count 10 --size 20000
  listen_behind_bad_link binding "${JAVA[@]}" -cp "$jar:$scratch" BindingServer
  local binding_address=$address binding_key
  binding_key=$(grep -m 1 ^tw1- "$scratch/binding.log")
  listen "$scratch/plaintext.log" "${tickwire[@]}" serve --plaintext

  check "$name: C, 50 bytes" run_c echo "$echo_address" --count 1500 --rate 300 --size 50 "${moving[@]}"
  check "$name: C, 20,000 bytes" run_c echo "$echo_address" --count 100 --rate 20 --size 20000 "${moving[@]}" \
    --server-key "$(<"$scratch/server.pub")"
  check "$name: C#, 50 bytes" run_csharp tickwire-echo.exe "$echo_address" --count 1500 --rate 300 --size 50 \
    "${moving[@]}"
  check "$name: C#, 20,000 bytes" run_csharp tickwire-echo.exe "$echo_address" --count 100 --rate 20 --size 20000 \
    "${moving[@]}"
  check "$name: a ticket" echo_by_ticket "$(ticket_for "$echo_address")"
  check "$name: another key" ends_with 'wrong key' run_c echo "$echo_address" --server-key "$binding_key"
  check "$name: plaintext, by name, 1 MiB" run_c echo "localhost:${address##*:}" --plaintext --count 5 --size 1048576
  check "$name: the binding's tests" run_csharp tests.exe "$binding_address" "$binding_key"
  await_checks "the clients failed against the $name server"
}

# The simulator calls the C client through the foreign function API, which JDK 17 lacks.
part_scenes() {
  local home
  home=$(jdk 25)
  find_current_jar
  build plain
  "$home/bin/java" "${JAVA[@]:1}" --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow \
    -cp "$CURRENT_JAR" clients/interop/scenes/Scenes.java "$BUILD/plain/libtickwire.so"
}

part_interop() {
  find_current_jar
  if [[ -z ${RELEASE_JAR:-} ]]; then
    copy_release "$scratch/release"
    MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" "$scratch/release/tickwire" --version >/dev/null
    RELEASE_JAR=$scratch/release/tools/target/tickwire.jar
  fi
  build plain
  build_with_sanitizers
  build_csharp
  "${JAVA[0]}c" -cp "$RELEASE_JAR" -d "$scratch" clients/interop/BindingServer.java
  make_keys
  test_against current "$CURRENT_JAR"
  test_against release "$RELEASE_JAR"
}

# Each way in which a C# game takes the binding, from the built package and outside the checkout.
part_packages() {
  PLATFORMS=linux-x64 PACKAGES=$scratch/packages quietly clients/package.sh nuget unity
  (cd "$scratch/packages" && sha256sum --check --quiet SHA256SUMS)
  build_dotnet Game
  build_dotnet PluginHost
  local game=("$scratch"/Game/bin/Debug/net*.0/Game.dll) unity=$scratch/package

  tar -x -f "$scratch"/packages/io.tickwire.client-*.tgz -C "$scratch"
  mcs -out:"$unity/Plugins/linux-x64/Game.exe" "$unity"/*.cs clients/story/Game/Game.cs

  start_zones
  check_story ".NET $(dotnet --version)" dotnet "${game[0]}"
  check_story "a plug-in, as in Godot" dotnet "$scratch"/PluginHost/bin/Debug/net*/PluginHost.dll "${game[0]}"
  check_story "Mono" mono "$scratch/Game/bin/Debug/net48/Game.exe"
  check_story "the Unity package's files, on Mono" mono "$unity/Plugins/linux-x64/Game.exe"
  await_checks "a package failed"
}

run_parts 'lint install test fuzz scenes interop packages' "$@"
