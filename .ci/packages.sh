#!/usr/bin/env bash
# Installs the libraries from a fresh copy of the sources, checks the jars, then builds the README's sample as a
# project of its own and runs it in each of the ways that a game may embed the engine. Last it builds the
# tutorial's project, and builds and plays a copy of the example game.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=.ci/common.sh
source .ci/common.sh

java17=${JAVA_HOME:+$JAVA_HOME/bin/}java
java21=$(jdk 21)/bin/java
java25=$(jdk 25)/bin/java
version=$(sed -n 's:^  <version>\(.*\)</version>$:\1:p' pom.xml)
scratch=$(mktemp -d)
repository=$scratch/repository
sample=$scratch/sample
server=

stop_server() {
  [[ -z $server ]] || { kill "$server" && wait "$server"; } 2>/dev/null || true
  server=
}
trap 'stop_server; rm -rf "$scratch"' EXIT

# The local repository here links to the user's for everything but io.tickwire, so nothing is installed into theirs,
# and the sample cannot pick up an older build.
make_repository() {
  local entry
  mkdir -p "$repository/io"
  for entry in "$HOME"/.m2/repository/*/ "$HOME"/.m2/repository/io/*/; do
    entry=${entry%/}
    if [[ -d $entry && $entry != */repository/io && $entry != */io/tickwire ]]; then
      ln -s "$entry" "$repository/${entry#"$HOME"/.m2/repository/}"
    fi
  done
}

maven() {
  (cd "$1" && mvn -B -q -Dmaven.repo.local="$repository" "${@:2}")
}

# check_jars ARTIFACT CLASS [MODULE]
check_jars() {
  local artifact=$1 class=$2 module=${3:-}
  local base=$repository/io/tickwire/$artifact/$version/$artifact-$version
  [[ -z $module || $(jar --describe-module --file "$base.jar") == *"$module@$version automatic"* ]] ||
    die "$artifact is not the module $module"
  [[ $(jar --list --file "$base-sources.jar") == *"$class.java"* ]] || die "$artifact has no sources"
  [[ $(jar --list --file "$base-javadoc.jar") == *"$class.html"* ]] || die "$artifact has no Javadoc"
  [[ $(jar --list --file "$base-javadoc.jar") != *tickwire/internal* ]] || die "$artifact documents internal packages"
  echo "ok: $artifact has sources and Javadoc${module:+, and is the module $module}"
}

# Writes each Java block of the README that declares a public class to a file of that name, with a free port.
extract_sample() {
  mkdir -p "$sample/src/main/java"
  cp .ci/sample/pom.xml "$sample"
  awk -v into="$sample/src/main/java" -v port="$port" '
    /^```java/ { inside = 1; text = name = ""; next }
    /^```/ { if (inside && name) printf "%s", text > (into "/" name ".java"); inside = 0 }
    inside { sub(/7777/, port); text = text $0 "\n" }
    inside && /^public (final )?class / { name = $2 == "final" ? $4 : $3 }
  ' README.md
  [[ -f $sample/src/main/java/EchoServer.java && -f $sample/src/main/java/EchoClient.java ]] ||
    die "README.md lacks the classes EchoServer and EchoClient"
}

# Builds the sample, and keeps its jars under a name.
build_sample() {
  rm -rf "$sample/target"
  maven "$sample" package -Dtickwire.version="$version" "${@:2}"
  mv "$sample/target" "$scratch/$1"
}

is_bound() {
  [[ -n $(ss -H -u -l -n "sport = :$1") ]]
}

# Runs the server and the client with a Java command, and demands the echo.
run_sample() {
  local title=$1 key='' echo tries
  shift
  : >"$scratch/server.out"
  (cd "$sample" && exec "$@" EchoServer) >"$scratch/server.out" 2>"$scratch/errors" &
  server=$!
  for ((tries = 0; tries < 300; tries++)); do
    if read -r key <"$scratch/server.out" && is_bound "$port" || ! kill -0 "$server" 2>/dev/null; then break; fi
    sleep 0.1
  done
  if ! is_bound "$port" ||
    ! echo=$(cd "$sample" && timeout 60 "$@" EchoClient "${key##* }" 2>>"$scratch/errors") ||
    [[ ${echo,,} != *hello* ]] || grep -q -E 'Exception|Error' "$scratch/errors"; then
    cat "$scratch/server.out" "$scratch/errors" >&2
    die "the sample failed $title; the client printed '${echo:-}'"
  fi
  stop_server
  echo "ok: the sample runs $title: $echo"
}

make_repository
copy_sources "$scratch/clone"
maven "$scratch/clone" install -Dquick -Dmaven.test.skip -Dmaven.javadoc.failOnWarnings -pl '!perf'
check_jars tickwire-codec io/tickwire/codec/session/SessionHeader io.tickwire.codec
check_jars tickwire-engine io/tickwire/Endpoint io.tickwire
check_jars tickwire-micrometer io/tickwire/micrometer/TickwireMetrics io.tickwire.micrometer
check_jars tickwire-netty io/tickwire/netty/TickwireChannel io.tickwire.netty
check_jars tickwire-gateway io/tickwire/gateway/Gateway io.tickwire.gateway
check_jars tickwire-tools io/tickwire/load/Load

port=27777
while is_bound "$port"; do ((++port)); done
extract_sample
build_sample plain
build_sample agrona2 -Dagrona.version="$AGRONA2_VERSION"
[[ -f $scratch/agrona2/lib/agrona-$AGRONA2_VERSION.jar ]] || die "the sample did not get Agrona $AGRONA2_VERSION"
if jar --list --file "$scratch/plain/plugin.jar" | grep -E '^(io|org|com)/.*\.class$'; then
  die "these classes were not relocated"
fi

for java in "$java17" "$java21" "$java25"; do
  on="on $("$java" -fullversion 2>&1 | tr -d '"' | sed 's/.*version/Java/')"
  plain=(-cp "$scratch/plain/sample.jar:$scratch/plain/lib/*")
  run_sample "$on" "$java" "${plain[@]}"
  run_sample "$on without the jdk.jfr module" "$java" --limit-modules java.base,jdk.unsupported,jdk.crypto.ec "${plain[@]}"
  # An automatic module cannot require another, so JCTools, which is a full module, has to be named.
  run_sample "$on from the module path" "$java" -p "$scratch/plain/lib" --add-modules io.tickwire,org.jctools.core \
    -cp "$scratch/plain/sample.jar"
  run_sample "$on with Agrona $AGRONA2_VERSION" "$java" "$AGRONA2_FLAG" \
    -cp "$scratch/agrona2/sample.jar:$scratch/agrona2/lib/*"
  run_sample "$on shaded and relocated" "$java" -cp "$scratch/plain/plugin.jar"
done
run_sample "on Java 25 shaded, with native access denied" "$java25" --illegal-native-access=deny \
  -cp "$scratch/plain/plugin.jar"

"$java17" tools/src/test/java/io/tickwire/tools/manual/Tutorial.java docs/tutorial.md "$scratch/coins"
maven "$scratch/coins" dependency:copy-dependencies test
[[ -f $scratch/coins/target/surefire-reports/BadNetworkTest.txt ]] || die "the tutorial's test did not run"
echo "ok: the tutorial's project builds and passes its test"

cp -r "$scratch/clone/examples/arena" "$scratch/arena"
maven "$scratch/arena" package
[[ $(timeout 60 "$java17" -jar "$scratch/arena/target/arena.jar") == *"the players are at"* ]] ||
  die "the copy of the example game did not play"
echo "ok: the example game builds, passes its tests and plays outside the checkout"
