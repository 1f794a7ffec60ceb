#!/usr/bin/env bash
# Runs `serve` and `load` in two network namespaces of its own, with the server behind a 5 Mbit/s `tc tbf` and a
# round trip of 40 ms: .ci/uplink.sh [deep105] [deep130] [shallow105] [shallow130] [players] [download] [together]
# It prints times too, but judges only by the link's counts. TICKWIRE is the command of another build.
set -euo pipefail

PATH=$PATH:/usr/sbin:/sbin
[[ -n ${IN_OWN_NETWORK:-} ]] || IN_OWN_NETWORK=1 exec unshare --map-root-user --net bash "${BASH_SOURCE[0]}" "$@"

cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=.ci/common.sh
source .ci/common.sh

readonly SERVER=192.0.2.1:7777 MAX_DROPPED_PERCENT=5 MIN_SENT_BYTES=6000000
read -ra tickwire <<<"${TICKWIRE:-./tickwire}"
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT

unshare --net sleep 300 &
clients=$!
while [[ /proc/$clients/ns/net -ef /proc/$$/ns/net ]]; do sleep 0.1; done
ip link add uplink type veth peer name home netns "$clients"
ip address add 192.0.2.1/24 dev uplink
ip link set uplink up
at_home=(nsenter --net --target "$clients")
"${at_home[@]}" sh -c 'ip address add 192.0.2.2/24 dev home && ip link set home up && ip link set lo up'
listen "$scratch/proxy.log" "${at_home[@]}" "${tickwire[@]}" proxy "$SERVER" --delay 20ms

# load CLIENTS FLOW
load() {
  local name=${2%%,*}
  printf 'name,mode,rate,up,down\n%s\n' "$2" >"$scratch/$name.csv"
  "${at_home[@]}" timeout 60 "${tickwire[@]}" load "$address" --plaintext --quiet --clients "$1" \
    --profile "$scratch/$name.csv" --warmup 4s --duration 8s
}

players() {
  load 30 events,reliable-ordered,30,32,300
}

# download AFTER_SECONDS
download() {
  (sleep "$1" && load 1 download,bulk,3,64,128KiB) >"$scratch/download.log" &
  players
  wait $! || die "the download failed: $(<"$scratch/download.log")"
  tail -n 2 "$scratch/download.log"
}

# behind QUEUE_MS COMMAND...
behind() {
  local server bytes sent dropped
  tc qdisc add dev uplink root tbf rate 5mbit burst 1600 limit $(($1 * 625))
  "${tickwire[@]}" serve --plaintext --bind "$SERVER" >"$scratch/server.log" 2>&1 &
  server=$!
  until grep -qs 'listening on' "$scratch/server.log"; do
    kill -0 "$server" || die "the server did not start: $(<"$scratch/server.log")"
    sleep 0.1
  done
  "${@:2}"
  read -r bytes sent dropped < <(tc -s qdisc show dev uplink | awk '$1 == "Sent" { print $2, $4, $7 + 0 }')
  kill "$server" && wait "$server"
  rm "$scratch/server.log"
  tc qdisc delete dev uplink root
  echo "The link sent $sent packets of $bytes bytes in all, and dropped $dropped."
  ((100 * dropped <= MAX_DROPPED_PERCENT * (sent + dropped))) || die "the link dropped over $MAX_DROPPED_PERCENT%"
  [[ $2 == players ]] || ((bytes >= MIN_SENT_BYTES)) || die "the link was left idle"
}

(($# > 0)) || set -- deep130 shallow130
for run; do
  echo "--- $run"
  case $run in
    deep105) behind 200 load 30 snapshots,latest,30,32,660 ;;
    deep130) behind 200 load 30 snapshots,latest,30,32,835 ;;
    shallow105) behind 20 load 30 snapshots,latest,30,32,660 ;;
    shallow130) behind 20 load 30 snapshots,latest,30,32,835 ;;
    players) behind 5 players ;;
    download) behind 5 download 4 ;;
    together) behind 5 download 0 ;;
    *) die "unknown run '$run'" ;;
  esac
done
