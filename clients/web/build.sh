#!/usr/bin/env bash
# Builds the package into dist/ and the example's page into target/arena/, unless they are up to date.
# It needs Debian's clang, lld, wasi-libc, libclang-rt-dev-wasm32 and dpkg-dev, and Node.js with npm. It fetches
# Debian's source package of libsodium, unless SODIUM_SOURCE names an unpacked one.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

readonly BUILT=target/built
readonly SODIUM=${SODIUM_SOURCE:-target/libsodium}/src/libsodium
readonly SODIUM_FILES=(
  crypto_aead/chacha20poly1305/sodium/aead_chacha20poly1305.c
  crypto_auth/hmacsha256/auth_hmacsha256.c
  crypto_core/ed25519/ref10/ed25519_ref10.c
  crypto_hash/sha256/cp/hash_sha256_cp.c
  crypto_onetimeauth/poly1305/{onetimeauth_poly1305.c,donna/poly1305_donna.c}
  crypto_scalarmult/curve25519/{scalarmult_curve25519.c,ref10/x25519_ref10.c}
  crypto_stream/chacha20/{stream_chacha20.c,ref/chacha20_ref.c}
  crypto_verify/sodium/verify.c
  sodium/{codecs.c,utils.c}
)
readonly CLANG=(clang --target=wasm32-wasi -Os -DNDEBUG -mbulk-memory -ftls-model=local-exec
  -isystem "$SODIUM/include" -isystem "$SODIUM/include/sodium" -isystem target/include -isystem target/include/sodium)

die() {
  echo "clients/web: $*" >&2
  exit 1
}

require_tools() {
  command -v npm >/dev/null || die "cannot find npm: install Node.js 18 or later"
  echo 'int main(void) { return 0; }' | "${CLANG[@]}" -x c - -o target/probe.wasm 2>/dev/null ||
    die "cannot compile for WebAssembly: apt-get install clang lld wasi-libc libclang-rt-dev-wasm32"
}

# Debian has no libsodium for WebAssembly. A private state lets apt fetch and verify the source without root.
fetch_sodium() (
  command -v dpkg-source >/dev/null || die "install Debian's dpkg-dev, or set SODIUM_SOURCE to libsodium's source"
  rm -rf target/apt
  mkdir -p target/apt/lists/partial
  cd target/apt
  # shellcheck disable=SC2016 # The fields are apt's.
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Created-By: Packages' \
    'Component: main' | grep -E " $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)(-security)? " | sort -u >sources.list
  local apt=(apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=-
    -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD")
  { "${apt[@]}" update && "${apt[@]}" source libsodium; } >log 2>&1 ||
    die "apt could not fetch libsodium's source, so set SODIUM_SOURCE to it: $(tail -n 3 log)"
  mv libsodium-*/ ../libsodium
  rm -rf ../apt
)

build_sodium() {
  [[ -d $SODIUM || -n ${SODIUM_SOURCE:-} ]] || fetch_sodium
  [[ -f $SODIUM/include/sodium.h ]] || die "SODIUM_SOURCE=$SODIUM_SOURCE is not the root of libsodium's source"
  # Its configure script would fill in this header, of which the client uses nothing.
  mkdir -p target/include/sodium
  : >target/include/sodium/version.h
  "${CLANG[@]}" -w -DCONFIGURED=1 -DNATIVE_LITTLE_ENDIAN -D_WASI_EMULATED_SIGNAL -nostdlib -Wl,--relocatable \
    "${SODIUM_FILES[@]/#/$SODIUM/}" -o target/sodium.o
}

build_module() {
  local file sources=(wasm/*.c)
  for file in ../c/src/*.c; do
    [[ $file == */socket.c ]] || sources+=("$file")
  done
  "${CLANG[@]}" -std=c11 -Wall -Wextra -Wconversion -I../c/include -mexec-model=reactor \
    -Wl,--strip-all,--stack-first,-z,stack-size=262144,--wrap=ge25519_scalarmult_base \
    "${sources[@]}" target/sodium.o -o dist/tickwire.wasm
}

build_scripts() {
  [[ node_modules/.package-lock.json -nt package-lock.json ]] ||
    npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
  local bundle=(node_modules/.bin/esbuild --bundle --format=esm --target=es2022 --log-level=warning)
  "${bundle[@]}" src/index.ts src/worker.ts --outdir=dist
  node_modules/.bin/tsc --project tsconfig.types.json
  "${bundle[@]}" arena/main.ts --external:tickwire --outdir=target/arena
  mkdir target/arena/tickwire
  cp arena/{index.html,style.css} target/arena
  cp dist/*.{js,wasm} target/arena/tickwire
}

if [[ -f $BUILT && -d dist && -z $(find ./*.{json,sh} arena src wasm ../c/{include,src} -newer $BUILT -print -quit) ]]; then
  exit
fi
echo "clients/web: building" >&2
rm -rf $BUILT dist target/arena
mkdir -p dist target
require_tools
[[ target/sodium.o -nt build.sh ]] || build_sodium
build_module
build_scripts
touch $BUILT
