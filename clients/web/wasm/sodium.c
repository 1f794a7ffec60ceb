/* The parts of libsodium that a browser needs done in another way. Randomness is its crypto.getRandomValues. */
#include <sodium.h>

__attribute__((import_module("host"), import_name("fillRandom"))) void fill_random(void *buffer, size_t bytes);

/* There is one implementation of each primitive here, so there is nothing to choose. */
int sodium_init(void) {
    return 0;
}

void sodium_misuse(void) {
    __builtin_trap();
}

void randombytes_buf(void *const buf, const size_t size) {
    fill_random(buf, size);
}

uint32_t randombytes_random(void) {
    uint32_t value;
    fill_random(&value, sizeof value);
    return value;
}

int crypto_scalarmult(unsigned char *q, const unsigned char *n, const unsigned char *p) {
    return crypto_scalarmult_curve25519(q, n, p);
}

/* X25519 of the base point, as RFC 7748 defines it. libsodium's shortcut needs a table of 30 KB that does not gzip. */
int crypto_scalarmult_base(unsigned char *q, const unsigned char *n) {
    static const unsigned char BASE_POINT[crypto_scalarmult_BYTES] = {9};
    return crypto_scalarmult(q, n, BASE_POINT);
}

/* The linker puts this in place of that shortcut, which nothing calls now, and so leaves the table out. */
void __wrap_ge25519_scalarmult_base(void *point, const unsigned char *scalar) {
    (void)point;
    (void)scalar;
    __builtin_trap();
}
