# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The scripts that source this one use its constants, and `listen` sets `address`.
# What the checks of the clients share. Source .ci/common.sh first.

scratch=$(mktemp -d)
wineserver=()
clean_up() {
  stop_listeners || true
  ((${#wineserver[@]} == 0)) || "${wineserver[@]}" --kill || true
  wait
  rm -rf "$scratch"
}
trap clean_up EXIT

# shellcheck source=clients/toolchains.sh
source clients/toolchains.sh

readonly BUILD=$PWD/target/clients
readonly BAD_LINK=(--delay 10ms --loss 10% --duplicate 5% --reorder 10%)
readonly JAVA=("${JAVA_HOME:+$JAVA_HOME/bin/}java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC)
readonly TRUSTING=(--key "$scratch/server.key" --issuer "$scratch/issuer.pub" --server-name eu-1)

# sample_from_manual LANGUAGE PAGE
sample_from_manual() {
  sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`/!p}" "$2" | grep .
}

public_functions() {
  sed -n 's/^TICKWIRE_API .*\(tickwire_[a-z0-9_]*\)(.*/\1/p' clients/c/include/tickwire.h | sort
}

# use_new_wine_prefix WINESERVER_COMMAND...: keeps wine's files in `scratch`, and its server running until the exit.
use_new_wine_prefix() {
  export WINEPREFIX=$scratch/wine WINEDEBUG=-all
  unset TMPDIR # Debian's wine crashes if it is set.
  mkdir "$WINEPREFIX"
  wineserver=("$@")
  "$@" --persistent
}

# start_wine WINE_COMMAND...: its services inherit the output, so that must be a file and not a pipe.
start_wine() {
  # Without these overrides, it offers to download a browser engine and its own .NET.
  WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' timeout 300 "$@" wineboot --init >"$scratch/wine.log" 2>&1 ||
    die "wine did not start: $(<"$scratch/wine.log")"
}

find_current_jar() {
  if [[ -z ${CURRENT_JAR:-} ]]; then
    ./tickwire --version >/dev/null # The launcher builds.
    CURRENT_JAR=$PWD/tools/target/tickwire.jar
  fi
}

# Makes the keys that TRUSTING and ticket_for use.
make_keys() {
  [[ ! -f $scratch/issuer.pub ]] || return 0
  "${JAVA[@]}" -jar "$CURRENT_JAR" keygen "$scratch/server.key" >"$scratch/server.pub"
  "${JAVA[@]}" -jar "$CURRENT_JAR" keygen --issuer "$scratch/issuer.key" >"$scratch/issuer.pub"
}

# ticket_for ADDRESS [PLAYER [TOKEN_OPTION...]]
ticket_for() {
  "${JAVA[@]}" -jar "$CURRENT_JAR" token "$1" --issuer-key "$scratch/issuer.key" --server-key "$scratch/server.pub" \
    --server-name eu-1 --player "${2:-c}" --lifetime 10m "${@:3}"
}

# The proxy takes each new port of a client's to a new port of its own.
listen_behind_bad_link() {
  listen "$scratch/$1.log" "${@:2}"
  listen "$scratch/$1-proxy.log" "${JAVA[@]}" -jar "$CURRENT_JAR" proxy "$address" "${BAD_LINK[@]}"
}

# Starts two zones of clients/story, each behind a bad link.
start_zones() {
  local zone
  find_current_jar
  make_keys
  "${JAVA[0]}c" -cp "$CURRENT_JAR" -d "$scratch" clients/story/ZoneServer.java
  zones=()
  for zone in A B; do
    listen_behind_bad_link "zone-$zone" "${JAVA[@]}" -cp "$CURRENT_JAR:$scratch" ZoneServer "$zone" "$scratch"
    zones+=("$address")
  done
}

# zone_tickets PLAYER: sets `tickets` to two files of that player's tickets, one for each zone.
zone_tickets() {
  tickets=("$scratch/$1-A.txt" "$scratch/$1-B.txt")
  ticket_for "${zones[0]}" "$1" --count 20 >"${tickets[0]}"
  ticket_for "${zones[1]}" "$1-in-B" --count 20 >"${tickets[1]}"
}

# build_dotnet PROJECT: builds a copy of a project of clients/story, whose only source of packages is scratch/packages.
build_dotnet() {
  find_dotnet
  cp -r "clients/story/$1" "$scratch"
  NUGET_PACKAGES=$scratch/nuget quietly dotnet build "$scratch/$1" --source "$scratch/packages" -p:NuGetAudit=false
}

# check_story TITLE COMMAND...: runs a build of clients/story/Game against the zones, as a player of its own.
check_story() {
  zone_tickets "player-${#checks[@]}"
  check "$1" timeout 200 "${@:2}" "${tickets[@]}"
}

checks=()

# check TITLE COMMAND...: runs beside the other checks, which mostly wait for the link.
check() {
  local log=$scratch/check-${#checks[@]}.log
  { "${@:2}" >"$log" 2>&1 && echo "ok: $1: $(tail -n 1 "$log")"; } || { echo "FAILED: $1: $(<"$log")" >&2 && false; } &
  checks+=($!)
}

# await_checks MESSAGE: waits for the checks, stops the servers, and dies with the message if a check failed.
await_checks() {
  local pid failed=0
  for pid in "${checks[@]}"; do
    wait "$pid" || failed=1
  done
  checks=()
  stop_listeners || true # Not every server has an orderly exit.
  ((failed == 0)) || die "$1"
}

# run_parts 'DEFAULT_PART...' [PART...]: runs the functions part_PART.
run_parts() {
  local name=${0##*/} parts=("${@:2}") part started
  (($# > 1)) || read -ra parts <<<"$1"
  for part in "${parts[@]}"; do
    declare -F "part_$part" >/dev/null || die "unknown part '$part': choose from $1"
    started=$SECONDS
    "part_$part"
    echo "${name%.sh}: $part passed in $((SECONDS - started)) s"
  done
}
