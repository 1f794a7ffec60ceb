#!/usr/bin/env bash
# Checks the browser client: .ci/web.sh [lint] [unit] [package] [arena] [tutorial] [latency]
# The last four drive a headless browser in a network namespace of their own, which has only loopback. They print times
# too, but judge only outcomes. TICKWIRE_BROWSER=firefox-esr takes Firefox in place of Chromium.
set -euo pipefail

PATH=$PATH:/usr/sbin:/sbin
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=.ci/common.sh
source .ci/common.sh

lint() {
  npm run --silent lint
  sed -n "/^\`\`\`ts\$/,/^\`\`\`\$/{/^\`/!p}" ../../docs/web.md | grep . >target/manual.ts
  node_modules/.bin/tsc --ignoreConfig --noEmit --strict --module nodenext target/manual.ts
  clang-format --style=file:../c/.clang-format --dry-run --Werror wasm/*.c
}

in_browser() {
  IN_OWN_NETWORK=1 unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh \
    timeout 600 node_modules/.bin/tsx --test --test-reporter=spec "test/browser/$1.test.ts"
}

(($# > 0)) || set -- lint unit package arena tutorial latency
[[ -n ${TICKWIRE_JAR:-} ]] || ./tickwire --version
cd clients/web
./build.sh
for part; do
  echo "--- $part"
  case $part in
    lint) lint ;;
    unit) npm test --silent ;;
    package | arena | tutorial | latency) in_browser "$part" ;;
    *) die "unknown part '$part'" ;;
  esac
done
