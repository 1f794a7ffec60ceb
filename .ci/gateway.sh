#!/usr/bin/env bash
# Reaches a server behind a NAT through a gateway, in network namespaces of its own: by UDP, by WebTransport, and with
# UDP blocked by the Java client's own fall-back to WebSocket. It prints the times to join, and judges by outcomes.
#
#   player 198.51.100.2 ── 198.51.100.1 gateway 203.0.113.1 ── 203.0.113.2 NAT 10.0.0.1 ── 10.0.0.2 server
set -euo pipefail

PATH=$PATH:/usr/sbin:/sbin
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=.ci/common.sh
source .ci/common.sh

if [[ -z ${IN_OWN_NETWORK:-} ]]; then
  command -v nft >/dev/null || die "cannot find nft: install nftables, or run '.ci/run setup'"
  # The namespaces have no way out, so everything is built first.
  ./tickwire --version
  mvn -B -q -Dquick test-compile -pl adapters/gateway -am
  IN_OWN_NETWORK=1 exec unshare --map-root-user --net bash .ci/gateway.sh
fi

readonly GATEWAY=198.51.100.1 PLAYER=198.51.100.2 RELAY=198.51.100.1:7777 URL=https://198.51.100.1:4433/echo
readonly JAR=tools/target/tickwire.jar
tickwire=(java -jar "$JAR")
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT

# Makes a namespace, and sets `namespace` to the process that holds it.
new_namespace() {
  unshare --net sleep 600 &
  namespace=$!
  while [[ /proc/$namespace/ns/net -ef /proc/$$/ns/net ]]; do sleep 0.1; done
  nsenter --net --target "$namespace" ip link set lo up
}

# cable NAME NEAR_PROCESS FAR_PROCESS SUBNET: the near end is SUBNET.1, and is the far end's default route.
cable() {
  nsenter --net --target "$2" sh -ec "ip link add $1 type veth peer name wan netns $3
    ip address add $4.1/24 dev $1; ip link set $1 up"
  nsenter --net --target "$3" sh -ec "ip address add $4.2/24 dev wan; ip link set wan up; ip route add default via $4.1"
}

# await LOG PATTERN
await() {
  local tries
  for ((tries = 0; tries < 600; tries++)); do
    grep -qs "$2" "$1" && return
    sleep 0.1
  done
  die "no '$2' in: $(<"$1")"
}

ip link set lo up
new_namespace && player=$namespace
new_namespace && nat=$namespace
new_namespace && server=$namespace
cable players $$ "$player" 198.51.100
cable homes $$ "$nat" 203.0.113
cable lan "$nat" "$server" 10.0.0
at_player=(nsenter --net --target "$player")
nsenter --net --target "$nat" sh -ec 'echo 1 >/proc/sys/net/ipv4/ip_forward
  nft "table ip nat { chain out { type nat hook postrouting priority 100; oifname wan masquerade random; }; }"'

"${tickwire[@]}" keygen --tunnel "$scratch/tunnel.key"
"${tickwire[@]}" keygen "$scratch/server.key" >"$scratch/server.pub"
"${tickwire[@]}" gateway --bind "$GATEWAY:4433" --relay "echo=7777,$scratch/tunnel.key" --drain 0 \
  --metrics 9100 >"$scratch/gateway.log" 2>&1 &
gateway=$!
await "$scratch/gateway.log" 'listening on'
hash=$(sed -n 's/^certificate hash //p' "$scratch/gateway.log")
nsenter --net --target "$server" "${tickwire[@]}" serve --bind 127.0.0.1:0 --key "$scratch/server.key" --verbose \
  --tunnel "$RELAY" --tunnel-key "$scratch/tunnel.key" >"$scratch/server.log" 2>&1 &

# counted METRIC: waits until one of the gateway's counters is above zero.
counted() {
  local tries
  for ((tries = 0; tries < 300; tries++)); do
    curl -sf --noproxy '*' http://127.0.0.1:9100/metrics >"$scratch/metrics"
    grep -q "^tickwire_gateway_$1 [1-9]" "$scratch/metrics" && return
    sleep 0.2
  done
  die "the gateway never counted $1: $(cat "$scratch/gateway.log" "$scratch/server.log")"
}

joins=0

# play CARRIER ARGUMENT...: fails unless every message comes back, on that carrier, and the server saw the player.
play() {
  echo "--- $1"
  "${at_player[@]}" timeout 90 "${tickwire[@]}" load "${@:2}" --server-key "$scratch/server.pub" --quiet \
    --rate 30 --size 3000 --duration 2s --set connectTimeout=30s --json "$scratch/load.json"
  counted "opened_total{carrier=\"$1\"}"
  joins=$((joins + 1))
  [[ $(grep -c "^$PLAYER:[0-9]* connected" "$scratch/server.log") == "$joins" ]] ||
    die "the server did not see the player's address: $(<"$scratch/server.log")"
  tr -d ' \n' <"$scratch/load.json" | sed -n 's/.*"connectMicros":{"p50":\([0-9]*\).*/\1\n/p' |
    awk '{ printf "The client was playing after %.2f s.\n", $1 / 1e6 }'
}

counted 'tunnel_total{event="opened"}'
play udp "$RELAY"

listen "$scratch/bridge.log" "${at_player[@]}" java -cp "$JAR:adapters/gateway/target/test-classes" \
  io.tickwire.gateway.WebTransportBridge "$URL" "$hash"
play webtransport "$address"
stop_listeners || true # The bridge ends by the signal.

nft 'table inet block { chain in { type filter hook input priority 0; iifname players meta l4proto udp drop; }; }'
play websocket "$RELAY" --gateway "$URL" --gateway-hash "$hash"

kill "$gateway"
wait "$gateway" || die "the gateway did not stop in good order: $(<"$scratch/gateway.log")"
! grep -E '^(tunnel_forged|closed_bad_input)' "$scratch/gateway.log" || die "the gateway refused sound input"
