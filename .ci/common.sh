# shellcheck shell=bash
# shellcheck disable=SC2034 # The scripts that source this one use its constants.

readonly AGRONA2_VERSION=2.6.0
readonly AGRONA2_FLAG=--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED
readonly CONDA_JDK25=${XDG_CACHE_HOME:-$HOME/.cache}/tickwire/jdk25

die() {
  echo "ci: $*" >&2
  exit 1
}

find_jdk25() {
  local home homes=(/usr/lib/jvm/* "$CONDA_JDK25/lib/jvm")
  [[ -z ${JAVA25_HOME:-} ]] || homes=("$JAVA25_HOME")
  for home in "${homes[@]}"; do
    if [[ -x $home/bin/javac ]] && grep -qs '^JAVA_VERSION="25[."-]' "$home/release"; then
      echo "$home"
      return
    fi
  done
  return 1
}

# Prints the home of a JDK 25, or fails.
jdk25() {
  find_jdk25 || die "no JDK 25 in ${JAVA25_HOME:-/usr/lib/jvm}: set JAVA25_HOME, or run '.ci/run setup'"
}

# Copies what a fresh clone would hold, with any edits that are not committed yet, into a new directory.
copy_sources() {
  mkdir "$1"
  git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$1"
}
