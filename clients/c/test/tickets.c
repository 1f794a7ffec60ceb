#include "rig.h"

#include <sodium.h>

#define MANUALS_TICKET "tw1-ticket-AQAJYS5leGFtcGxlHmEAAFPHpaE"

static void reads_a_ticket_as_files_hold_it(void) {
    const char *texts[] = {MANUALS_TICKET, "\xEF\xBB\xBF" MANUALS_TICKET "\r\n", " \t" MANUALS_TICKET "\n\n"};
    for (size_t i = 0; i < TW_COUNT(texts); i++) {
        tickwire_ticket ticket;
        CHECK(tickwire_ticket_parse(&ticket, texts[i]) == TICKWIRE_OK);
        CHECK(strcmp(ticket.host, "a.example") == 0 && ticket.port == 7777 && ticket.trust == TICKWIRE_ANY_SERVER);
    }
}

static void names_what_is_wrong_with_a_ticket(void) {
    tickwire_ticket ticket;
    CHECK(tickwire_ticket_parse(&ticket, "") == TICKWIRE_NOT_A_TICKET);
    CHECK(tickwire_ticket_parse(&ticket, NULL) == TICKWIRE_NULL_ARGUMENT);
    CHECK(tickwire_ticket_make(&ticket, "a:1", TICKWIRE_PINNED, "tw1-server-secret-AAAA") == TICKWIRE_NOT_A_PUBLIC_KEY);
    CHECK(tickwire_ticket_make(&ticket, "a:1", TICKWIRE_PINNED, "tw1-server-public-AAAA") == TICKWIRE_DAMAGED_TEXT);
    CHECK(tickwire_ticket_make(&ticket, "a:1", TICKWIRE_PINNED, NULL) == TICKWIRE_NULL_ARGUMENT);
    CHECK(tickwire_ticket_make(&ticket, "a:1", TICKWIRE_PLAINTEXT, "key") == TICKWIRE_UNSUPPORTED_TICKET);
    for (size_t at = strlen("tw1-ticket-"); at < strlen(MANUALS_TICKET); at++) {
        char text[] = MANUALS_TICKET;
        text[at] = text[at] == 'x' ? 'y' : 'x';
        CHECK(tickwire_ticket_parse(&ticket, text) == TICKWIRE_DAMAGED_TEXT);
        text[at] = 0;
        CHECK(tickwire_ticket_parse(&ticket, text) == TICKWIRE_DAMAGED_TEXT);
    }
}

/* Makes the text of the manual's ticket, with more fields behind its token. */
static tickwire_result parse_with(tickwire_gateway *gateway, const char *url, size_t hash_bytes, size_t extra_bytes) {
    static const uint8_t FILLING[100] = {0xAB};
    uint8_t bytes[600];
    char text[900] = "tw1-ticket-";
    tw_writer out = tw_write_to(bytes, sizeof bytes);
    tw_put_bytes(&out, hex("01 0009 612e6578616d706c65 1e61 0000").at, 16);
    tw_put_field(&out, 2, url, strlen(url));
    tw_put_field(&out, 2, FILLING, hash_bytes);
    tw_put_bytes(&out, FILLING, extra_bytes);
    tw_put_checksum(&out);
    sodium_bin2base64(text + 11, sizeof text - 11, bytes, out.length, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    tickwire_result result = tickwire_gateway_parse(gateway, text);
    CHECK(tickwire_ticket_parse(&(tickwire_ticket){0}, text) == result);
    return result;
}

static void reads_a_tickets_gateway(void) {
    tickwire_gateway gateway;
    CHECK(tickwire_gateway_parse(&gateway, MANUALS_TICKET) == TICKWIRE_OK && !gateway.url[0]);
    CHECK(parse_with(&gateway, "", 32, 0) == TICKWIRE_OK && !gateway.url[0] && gateway.hash_count == 0);
    CHECK(parse_with(&gateway, "https://[::1]:8443/eu", 64, 9) == TICKWIRE_OK);
    CHECK(strcmp(gateway.url, "https://[::1]:8443/eu") == 0 && gateway.hash_count == 2 && gateway.hashes[0][0] == 0xAB);
    CHECK(parse_with(&gateway, "https://g/a", 33, 0) == TICKWIRE_DAMAGED_TEXT);
    CHECK(parse_with(&gateway, "https://g/a", 96, 0) == TICKWIRE_BAD_GATEWAY);
    const char *bad[] = {"http://g/a",    "https://",      "https:///a",
                         "https://u@g/a", "https://g/a b", "https://g/\xC3\xA4"};
    for (size_t i = 0; i < TW_COUNT(bad); i++) {
        CHECK(parse_with(&gateway, bad[i], 0, 0) == TICKWIRE_BAD_GATEWAY);
    }
    char url[257] = "https://g/";
    memset(url + 10, 'a', 245);
    CHECK(parse_with(&gateway, url, 0, 0) == TICKWIRE_OK && strlen(gateway.url) == 255);
    url[255] = 'a';
    CHECK(parse_with(&gateway, url, 0, 0) == TICKWIRE_BAD_GATEWAY);
}

static void reads_addresses(void) {
    tickwire_ticket ticket;
    CHECK(tickwire_ticket_make(&ticket, "[::1]:65535", TICKWIRE_PLAINTEXT, NULL) == TICKWIRE_OK);
    CHECK(strcmp(ticket.host, "::1") == 0 && ticket.port == 65535);
    const char *bad[] = {"",     "a",    ":1",    "a:",   "a:0",   "a:65536",
                         "a:-1", "a:1x", "::1:7", "[::1", "a b:1", "a:4294967297"};
    for (size_t i = 0; i < TW_COUNT(bad); i++) {
        CHECK(tickwire_ticket_redirect(&ticket, bad[i]) == TICKWIRE_BAD_ADDRESS);
    }
}

static tickwire_result try_config(tickwire_config config) {
    tickwire_ticket ticket = {.trust = TICKWIRE_PLAINTEXT};
    tickwire_client *c = NULL;
    tickwire_result result = tickwire_create(&c, &config, &ticket, 0);
    CHECK((result == TICKWIRE_OK) == (c != NULL));
    tickwire_destroy(c);
    return result;
}

static void names_what_is_wrong_with_a_configuration(void) {
    tickwire_channel twins[] = {TICKWIRE_CHANNEL("a", TICKWIRE_LATEST), TICKWIRE_CHANNEL("a", TICKWIRE_RELIABLE)};
    tickwire_channel loud = {"a", TICKWIRE_LATEST, 8, 0, 0};
    CHECK(try_config((tickwire_config){.protocol = "p"}) == TICKWIRE_OK);
    CHECK(try_config((tickwire_config){.protocol = ""}) == TICKWIRE_BAD_PROTOCOL);
    CHECK(try_config((tickwire_config){.protocol = "p", .channel_count = 1}) == TICKWIRE_NULL_ARGUMENT);
    CHECK(try_config((tickwire_config){.protocol = "p", .channels = twins, .channel_count = 2}) ==
          TICKWIRE_BAD_CHANNEL);
    CHECK(try_config((tickwire_config){.protocol = "p", .channels = &loud, .channel_count = 1}) ==
          TICKWIRE_BAD_CHANNEL);
    CHECK(try_config((tickwire_config){.protocol = "p", .window_blocks = 31}) == TICKWIRE_BAD_LIMIT);
    CHECK(try_config((tickwire_config){.protocol = "p", .idle_timeout_ms = 9}) == TICKWIRE_BAD_TIME);
    CHECK(try_config((tickwire_config){.protocol = "p", .join_payload = "", .join_payload_bytes = 1025}) ==
          TICKWIRE_JOIN_TOO_LARGE);
}

static void has_words_for_every_code(void) {
    for (int result = 0; result <= TICKWIRE_BAD_CARRIER + 1; result++) {
        CHECK(strlen(tickwire_result_text((tickwire_result)result)) > 0);
    }
    for (int cause = 0; cause <= TICKWIRE_REDIRECTED + 1; cause++) {
        CHECK(strlen(tickwire_cause_text((tickwire_cause)cause)) > 0);
    }
}

void test_tickets(void) {
    RUN(reads_a_ticket_as_files_hold_it);
    RUN(names_what_is_wrong_with_a_ticket);
    RUN(reads_a_tickets_gateway);
    RUN(reads_addresses);
    RUN(names_what_is_wrong_with_a_configuration);
    RUN(has_words_for_every_code);
}
