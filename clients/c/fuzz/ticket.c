/* Parses its input as each kind of text, and then as the bytes of a ticket whose checksum is right. */
#include "bytes.h"
#include "tickwire.h"

#include <sodium.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(tickwire_result result, const tickwire_ticket *ticket) {
    if (result == TICKWIRE_OK) {
        assert(ticket->port > 0 && ticket->host[0] && memchr(ticket->host, 0, sizeof ticket->host));
        assert(ticket->token_bytes <= sizeof ticket->token);
        assert(ticket->token_bytes == 0 || ticket->trust == TICKWIRE_PINNED);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char PREFIX[] = "tw1-ticket-";
    tickwire_ticket ticket;
    char *text = malloc(size + 1);
    tw_copy_text(text, size + 1, data, size);
    check(tickwire_ticket_parse(&ticket, text), &ticket);
    check(tickwire_ticket_make(&ticket, text, TICKWIRE_ANY_SERVER, NULL), &ticket);
    check(tickwire_ticket_make(&ticket, "a.example:1", TICKWIRE_PINNED, text), &ticket);
    free(text);

    tw_writer bytes = tw_write_to(malloc(size + 4), size + 4);
    tw_put_bytes(&bytes, data, size);
    tw_put_checksum(&bytes);
    size_t capacity = sodium_base64_encoded_len(bytes.length, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    text = malloc(sizeof PREFIX - 1 + capacity);
    memcpy(text, PREFIX, sizeof PREFIX);
    sodium_bin2base64(text + sizeof PREFIX - 1, capacity, bytes.start, bytes.length,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    check(tickwire_ticket_parse(&ticket, text), &ticket);
    tickwire_gateway gateway;
    if (tickwire_gateway_parse(&gateway, text) == TICKWIRE_OK) {
        assert(memchr(gateway.url, 0, sizeof gateway.url) && gateway.hash_count <= (gateway.url[0] ? 2 : 0));
    }
    free(text);
    free(bytes.start);
    return 0;
}
