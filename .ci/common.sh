# shellcheck shell=bash
# shellcheck disable=SC2034 # The scripts that source this one use its constants.

readonly RELEASE_VERSION=0.2.0
readonly RELEASE_COMMIT=fc44494b34403fdcffbd25320a0e3f62cbca420d
readonly AGRONA2_VERSION=2.6.0
readonly AGRONA2_FLAG=--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED
readonly NETTY42_VERSION=4.2.21.Final
readonly NEWER_JDKS=(21 25)
readonly CACHED_JDKS=${XDG_CACHE_HOME:-$HOME/.cache}/tickwire
readonly CACHED_TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/tickwire/bin
PATH=$PATH:$CACHED_TOOLS

die() {
  echo "ci: $*" >&2
  exit 1
}

# find_jdk VERSION: prints the home of such a JDK, if there is one. JAVA21_HOME, for instance, overrides the search.
find_jdk() {
  local home homes=(/usr/lib/jvm/* "$CACHED_JDKS/jdk$1/lib/jvm") override=JAVA$1_HOME
  [[ -z ${!override:-} ]] || homes=("${!override}")
  for home in "${homes[@]}"; do
    if [[ -x $home/bin/javac ]] && grep -qs "^JAVA_VERSION=\"$1[.\"-]" "$home/release"; then
      echo "$home"
      return
    fi
  done
  return 1
}

# jdk VERSION: prints the home of such a JDK, or fails.
jdk() {
  local override=JAVA$1_HOME
  find_jdk "$1" || die "no JDK $1 in ${!override:-/usr/lib/jvm}: set $override, or run '.ci/run setup'"
}

# Copies what a fresh clone would hold, with any edits that are not committed yet, into a new directory.
copy_sources() {
  mkdir "$1"
  git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$1"
}

# Unpacks the sources of the last release from git history into a new directory.
copy_release() {
  git cat-file -e "$RELEASE_COMMIT^{commit}" 2>/dev/null ||
    die "release $RELEASE_VERSION (commit ${RELEASE_COMMIT:0:7}) is not in this checkout's history:" \
      "run 'git fetch --unshallow', or use a full clone"
  mkdir "$1"
  git archive "$RELEASE_COMMIT" | tar -x -C "$1"
}

listeners=()

# listen LOG COMMAND...: starts `serve` or `proxy` on a free loopback port, and sets `address` once it is ready.
listen() {
  local log=$1 tries
  shift
  : >"$log"
  "$@" --bind 127.0.0.1:0 >"$log" 2>&1 &
  listeners+=($!)
  for ((tries = 0; tries < 600; tries++)); do
    address=$(sed -n 's/.*listening on \(127\.0\.0\.1:[0-9]*\).*/\1/p' "$log")
    [[ -z $address ]] || return 0
    kill -0 $! 2>/dev/null || break
    sleep 0.1
  done
  cat "$log" >&2
  die "'$*' did not start"
}

# Stops all that `listen` started, and fails if one of them did.
stop_listeners() {
  local pid status=0
  for pid in "${listeners[@]}"; do
    { kill "$pid" && wait "$pid"; } 2>/dev/null || status=1
  done
  listeners=()
  return "$status"
}
