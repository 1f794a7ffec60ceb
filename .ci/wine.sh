#!/usr/bin/env bash
# Builds the C client for Windows, and runs its tests and an echo against the Java server under wine. CURRENT_JAR names
# a tickwire.jar that is already built. All traffic stays on loopback.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=.ci/common.sh
source .ci/common.sh
# shellcheck source=.ci/client-checks.sh
source .ci/client-checks.sh

readonly WINDOWS=$BUILD/windows MINGW=${TRIPLETS[win-x64]}

run_in_wine() {
  timeout 150 wine "$@" | tr -d '\r'
}

exports_of() {
  "$MINGW-objdump" -p "$1" | sed -n '/Name Pointer\] Table/,/^$/s/.*\] \([a-zA-Z_].*\)/\1/p' | grep -v -x Table | sort
}

cross_build win-x64 clients/c "$WINDOWS" -DTICKWIRE_TESTS=ON
quietly cmake --install "$WINDOWS" --prefix "$scratch/prefix"
library=$scratch/prefix/bin/libtickwire.dll
diff <(public_functions) <(exports_of "$library") || die "the DLL's exports are not those of tickwire.h"
! "$MINGW-objdump" -p "$library" | grep 'DLL Name' | grep -v -i -E ' (advapi32|kernel32|msvcrt|ws2_32)\.dll$' ||
  die "the DLL needs one that Windows does not have"
[[ -z $(exports_of "$WINDOWS/tickwire-echo.exe") ]] || die "a program that links the static library exports symbols"

# A game's folder, with only the one DLL beside the program.
mkdir "$scratch/game"
cp "$library" "$scratch/game"
echo=$scratch/game/echo.exe
"$MINGW-gcc" clients/c/samples/echo.c -I"$scratch/prefix/include" -L"$scratch/prefix/lib" -ltickwire -o "$echo"

find_current_jar
make_keys
listen_behind_bad_link serve "${JAVA[@]}" -jar "$CURRENT_JAR" serve "${TRUSTING[@]}" --set allowGuests=true
ticket=$(ticket_for "$address")
use_new_wine_prefix wineserver
start_wine wine

check "wine: the tests" run_in_wine "$WINDOWS/tickwire-test.exe"
check "wine: a ticket, from the DLL" run_in_wine "$echo" --ticket "$ticket" --count 500 --rate 100 --rebind-ms 2000
check "wine: 20,000 bytes, by name, linked statically" run_in_wine "$WINDOWS/tickwire-echo.exe" \
  "localhost:${address##*:}" --count 50 --rate 20 --size 20000
await_checks "the C client failed under wine"
