#!/usr/bin/env bash
# Compares Tickwire to Tickwire with libudt to libudt on the UDT wire: two processes on loopback, default settings.
# Needs g++, libudt-dev and a built perf module (./tickwire bench --list builds it).
# Usage: perf/udt.sh [message|stream] [CALLER|OWN_THREAD]
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "$0")"

mode=${1:-message}
threading=${2:-CALLER}
round_bytes=$((256 << 20))
warm_up_rounds=4
rounds=5
pings=30000

source=../engine/src/test/cpp/udt-peer.cpp
[[ target/udt-peer -nt $source ]] || g++ -O2 "$source" -o target/udt-peer -ludt -pthread

libudt=(target/udt-peer "$mode")
tickwire=("${JAVA_HOME:+$JAVA_HOME/bin/}java" -cp target/tickwire-perf.jar
    io.tickwire.perf.udt.UdtPeer "$threading" "$mode")

# face_off "SERVER ROLE" "CLIENT ROLE" PEER...: the server's port goes after the client role's first word.
face_off() {
    local server_role client_role port
    read -ra server_role <<<"$1"
    read -ra client_role <<<"$2"
    shift 2
    exec 3< <(exec "$@" "${server_role[@]}")
    server_pid=$!
    trap 'kill "$server_pid" 2>/dev/null || true' EXIT
    read -r _ _ port <&3
    "$@" "${client_role[0]}" "$port" "${client_role[@]:1}"
}

measure() {
    local rates micros
    rates=$(face_off "sink $round_bytes" "blast $round_bytes $((warm_up_rounds + rounds))" "$@")
    micros=$(face_off echo "ping $pings" "$@")
    echo "$(tail -n $rounds <<<"$rates" | sort -n | sed -n "$((rounds / 2 + 1))p") $micros"
}

theirs=$(measure "${libudt[@]}")
ours=$(measure "${tickwire[@]}")
awk '{
    printf "%-10s %12s %16s\n", "", "median MB/s", "median RTT, us"
    printf "%-10s %12.0f %16.1f\n", "libudt", $1, $2
    printf "%-10s %12.0f %16.1f\n", "tickwire", $3, $4
    printf "%-10s %12.2f %16.2f\n", "ratio", $3 / $1, $4 / $2
}' <<<"$theirs $ours"
