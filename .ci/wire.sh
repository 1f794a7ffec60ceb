#!/usr/bin/env bash
# Builds the last release from git history and runs it against these sources, each as the server. The
# release's C client joins too. All traffic stays on loopback, and crosses a proxy that loses, duplicates and reorders
# datagrams.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=.ci/common.sh
source .ci/common.sh

scratch=$(mktemp -d)
trap 'wait; rm -rf "$scratch"' EXIT

# check TITLE COMMAND...
check() {
  local started=$SECONDS
  if ! "${@:2}" >check.log 2>&1; then
    tail -n 40 check.log server.log >&2
    die "$pairing: $1 failed"
  fi
  echo "ok: $pairing: $1 ($((SECONDS - started)) s)"
}

client() {
  timeout 90 "$scratch/$client/tickwire" "$@"
}

# Starts the server behind the proxy, whose address is left in `address`.
start() {
  listen server.log "$scratch/$server/tickwire" "$@"
  listen proxy.log "$scratch/current/tickwire" proxy "$address" --delay 5ms --loss 10% --duplicate 2% --reorder 5%
}

stop() {
  stop_listeners || die "$pairing: the server or the proxy failed: $(cat server.log proxy.log)"
  # The proxy's totals have a row for each direction, and the last column but one is what it dropped.
  (($(grep -Ec ' [1-9][0-9,]* +[0-9,]+$' proxy.log) == 2)) || die "the proxy did not drop both ways: $(<proxy.log)"
}

# `load` checks every answer, but lets unreliable messages be lost, even all of them.
load() {
  client load "$address" --clients 2 --duration 1s --quiet --json load.json "$@" &&
    grep -q '"received":' load.json && ! grep -E '"received": *0\b' load.json
}

send_file() {
  client send "$scratch/file" "$address" "${@:2}" && cmp "$scratch/file" "received-$1/file"
}

echo_message() {
  client message "$address" --file "$scratch/$1" --output "$1.reply" --timeout 20s && cmp "$scratch/$1" "$1.reply"
}

# A query may be lost, so it has several tries.
discover() {
  for _ in 1 2 3 4 5; do
    [[ $(client discover "$address") != *Lobby* ]] || return 0
  done
  return 1
}

c_client() {
  timeout 90 "$scratch/c/tickwire-$1" "${@:2}"
}

ticket() {
  client token "$address" --issuer-key issuer.key --server-key server.pub --server-name eu-1 "$@"
}

download_map() {
  c_client download "$(ticket --player c)" map arena/1 input=latest snapshot=latest chat=reliable && [[ -s map ]]
}

run_pairing() {
  trap 'stop_listeners || true' EXIT
  server=$1 client=$2 pairing="$1 server, $2 client"
  mkdir "$scratch/$server-serves"
  cd "$scratch/$server-serves"
  client keygen server.key >server.pub
  client keygen --issuer issuer.key >issuer.pub

  local trusting=(--key server.key --issuer issuer.pub --server-name eu-1)
  start serve --dir received-encrypted "${trusting[@]}" --set allowGuests=true --set allowAesGcm=true
  ticket --player bot --count 2 >tickets.txt
  check "encrypted messages, joining by token" load --profile "$scratch/flows.csv" --ticket tickets.txt
  check "AES-GCM messages" load --profile "$scratch/flows.csv" --aes-gcm
  check "an encrypted file" send_file encrypted --server-key server.pub
  if [[ $client == release ]]; then
    check "C, joining by token and moving" c_client echo --ticket "$(ticket --player c)" --count 600 --rate 200 \
      --size 50 --rebind-ms 1000
    check "C, fragmented messages" c_client echo "$address" --server-key "$(<server.pub)" --count 20 --rate 20 --size 20000
    stop
    start example serve "${trusting[@]}"
    check "C, a payload" download_map
  fi
  stop

  start serve --dir received-plaintext --plaintext --udt --unconnected --name Lobby
  check "plaintext messages" load --profile "$scratch/flows.csv" --plaintext
  check "a plaintext file" send_file plaintext --plaintext
  check "small UDT messages" load --udt --size 100
  check "fragmented UDT messages" load --udt --size 4000 --rate 20 --mode reliable-unordered
  check "a small unconnected message" echo_message small
  check "a fragmented unconnected message" echo_message fragmented
  check "discovery" discover
  stop
}

# These JVMs are short-lived, and the optimising compiler would only take the cores from them.
export JAVA_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC ${JAVA_OPTS:-}"
export MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}"

copy_release "$scratch/release"
copy_sources "$scratch/current"
"$scratch/release/tickwire" --version & # The launcher builds.
"$scratch/current/tickwire" --version
wait $!
cmake -S "$scratch/release/clients/c" -B "$scratch/c" -DCMAKE_BUILD_TYPE=Debug --log-level=WARNING >/dev/null
cmake --build "$scratch/c" --parallel 2 --target tickwire-echo tickwire-download >/dev/null

cat >"$scratch/flows.csv" <<'END'
name,mode,rate,up,down
ordered,reliable-ordered,60,40,100
ordered-fragmented,reliable-ordered,10,5000,5000
unordered,reliable-unordered,30,40,100
unordered-fragmented,reliable-unordered,10,3000,3000
unreliable,unreliable,30,40,100
unreliable-fragmented,unreliable,20,1500,1500
latest,latest,30,40,100
bulk,bulk,2,64,20000
END
seq 700000 >"$scratch/file" # Over 4 MiB, so it goes in two parts.
seq 10 >"$scratch/small"
seq 2000 >"$scratch/fragmented"

run_pairing release current &
first=$!
run_pairing current release &
wait "$first"
wait $!
