#!/usr/bin/env bash
# Has the release write the fixtures that the Released*Test classes read. Run it once for each release, on Linux.
# It writes the listings, and a file of each format that is new or changed in that release.
#   bash .ci/fixtures.sh [DIR]    DIR is a packaged checkout of the release; without it, one is built from git history
set -euo pipefail

release=${1:+$(realpath "$1")}
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=.ci/common.sh
source .ci/common.sh

root=$PWD
scratch=$(mktemp -d)
trap 'stop_listeners || true; rm -rf "$scratch"' EXIT

if [[ -z $release ]]; then
  release=$scratch/release
  copy_release "$release"
  (cd "$release" && mvn -B -q -Dquick -Dmaven.test.skip package)
fi
jar=$release/tools/target/tickwire.jar
perf_jar=$release/perf/target/tickwire-perf.jar
tickwire=(java -jar "$jar")

enter() {
  local directory=$root/$1/src/test/fixtures/$RELEASE_VERSION
  [[ ! -e $directory ]] || die "$directory exists, and a release's fixtures are written only once"
  mkdir -p "$directory"
  cd "$directory"
}

# list SOURCE CLASS_PATH ARGUMENT...: runs one of the tests' listers on the release's classes.
list() {
  java -cp "$2" "$root/$1" "${@:3}"
}
engine_listers=engine/src/test/java/io/tickwire/release
flag_lister=tools/src/test/java/io/tickwire/tools/release/FlagListing.java

enter engine
list $engine_listers/ApiListing.java "$release/engine/target/classes:$jar" io.tickwire.Endpoint >api.txt
list $engine_listers/CounterListing.java "$jar" >counters.txt
"$(jdk 25)/bin/java" --enable-native-access=ALL-UNNAMED -cp "$jar" "$root/$engine_listers/CounterListing.java" |
  grep -vxF -f counters.txt >counters-linux.txt

enter tools
list $flag_lister "$jar" io.tickwire.tools.Main >flags.txt
{ "${tickwire[@]}" serve --bind 127.0.0.1:0 --set unknown=1 2>&1 || true; } |
  sed -n 's/.*there are //p' | tr -s ', ' '\n' >settings.txt
list $engine_listers/ApiListing.java "$release/tools/target/classes:$jar" io.tickwire.load.Load |
  grep '^load\.[A-Z]' >api.txt

listen "$scratch/log" "${tickwire[@]}" serve
"${tickwire[@]}" load "$address" --warmup 200ms --duration 400ms --quiet --json echo.json --report echo-report
stop_listeners
rm echo-report/index.html # Large, and never read back.

# capture FILE OPTION...
capture() {
  listen "$scratch/log" "${tickwire[@]}" serve --capture "$@"
  "${tickwire[@]}" load "$address" --clients 1 --rate 20 --size 16 --duration 200ms --quiet
  stop_listeners
}
capture wire.pcap
capture decrypted.pcap --capture-decrypted

enter perf
list $flag_lister "$perf_jar" io.tickwire.perf.Bench >flags.txt

# list_adapter NAME LIBRARY_JARS CLASS
list_adapter() {
  enter "adapters/$1"
  list $engine_listers/ApiListing.java "$release/adapters/$1/target/classes:$2$jar" "$3" >api.txt
}
jars() {
  find ~/.m2/repository/io/"$1" -name "$2" -printf '%p:'
}
list_adapter micrometer "$(jars micrometer '*.jar')" io.tickwire.micrometer.TickwireMetrics
list_adapter netty "$(jars netty '*-4.1.*.Final.jar')" io.tickwire.netty.TickwireChannel
