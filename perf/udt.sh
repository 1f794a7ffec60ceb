#!/usr/bin/env bash
# Compares Tickwire to Tickwire with libudt to libudt on the UDT wire: two processes on loopback, default settings.
# Needs g++, libudt-dev and a built perf module (./tickwire bench --list builds it).
# Usage: perf/udt.sh [message|stream] [CALLER|OWN_THREAD]
set -euo pipefail
cd "$(dirname "$0")"

mode=${1:-message}
threading=${2:-CALLER}
round_bytes=$((256 << 20))
rounds=4 # The first is warm-up.
pings=40000

source=../engine/src/test/cpp/udt-peer.cpp
[[ target/udt-peer -nt $source ]] || g++ -O2 "$source" -o target/udt-peer -ludt -pthread

libudt=(target/udt-peer "$mode")
tickwire=("${JAVA_HOME:+$JAVA_HOME/bin/}java" --enable-native-access=ALL-UNNAMED -cp target/tickwire-perf.jar
    io.tickwire.perf.udt.UdtPeer "$threading" "$mode")

# run "SERVER ROLE" CLIENT_ROLE "CLIENT ARGUMENTS" PEER...
run() {
    local server_role=$1 client_role=$2 arguments=$3 port
    shift 3
    exec 3< <(exec "$@" $server_role)
    trap "kill $! 2>/dev/null || true" EXIT
    read -r _ _ port <&3
    "$@" "$client_role" "$port" $arguments
}

measure() {
    local rates micros
    rates=$(run "sink $round_bytes" blast "$round_bytes $rounds" "$@")
    micros=$(run echo ping $pings "$@")
    echo "$(tail -n +2 <<<"$rates" | sort -n | sed -n "$((rounds / 2))p") $micros"
}

theirs=$(measure "${libudt[@]}")
ours=$(measure "${tickwire[@]}")
awk '{
    printf "%-10s %12s %16s\n", "", "median MB/s", "median RTT, us"
    printf "%-10s %12.0f %16.1f\n", "libudt", $1, $2
    printf "%-10s %12.0f %16.1f\n", "tickwire", $3, $4
    printf "%-10s %12.2f %16.2f\n", "ratio", $3 / $1, $4 / $2
}' <<<"$theirs $ours"
