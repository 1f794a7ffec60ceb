/* The library's own socket, against ports of this test's on loopback. */
#ifdef _WIN32
#include <winsock2.h>
typedef int socklen_t;
#else
#define _DEFAULT_SOURCE
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>
#define closesocket close
#endif

#include "rig.h"

static tickwire_cause dial_port(bool stays_open) {
    tickwire_ticket ticket = {.trust = TICKWIRE_PLAINTEXT, .host = "127.0.0.1"};
#ifdef _WIN32
    CHECK(WSAStartup(MAKEWORD(2, 2), &(WSADATA){0}) == 0);
    SOCKET silent = socket(AF_INET, SOCK_DGRAM, 0);
#else
    int silent = socket(AF_INET, SOCK_DGRAM, 0);
#endif
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    CHECK(bind(silent, (struct sockaddr *)&address, length) == 0);
    CHECK(getsockname(silent, (struct sockaddr *)&address, &length) == 0);
    ticket.port = ntohs(address.sin_port);

    tickwire_client *client = NULL;
    tickwire_socket *udp = NULL;
    tickwire_config config = {.protocol = "p", .connect_timeout_ms = 1000};
    CHECK(tickwire_create(&client, &config, &ticket, tickwire_now_ns()) == TICKWIRE_OK);
    CHECK(tickwire_socket_open(&udp, client, &ticket) == TICKWIRE_OK);
    if (!stays_open) {
        closesocket(silent);
    }
    tickwire_event event;
    for (; !tickwire_poll(client, &event); tickwire_socket_receive(udp)) {
        tickwire_socket_flush(udp);
        tickwire_socket_wait(udp, 16);
    }
    CHECK(client->present->stats.datagrams_dropped == 0);
    if (stays_open) {
        closesocket(silent);
    }
    tickwire_socket_destroy(udp);
    tickwire_destroy(client);
    return (tickwire_cause)event.code;
}

static void a_closed_port_is_unreachable_and_a_silent_one_times_out(void) {
    CHECK(dial_port(false) == TICKWIRE_UNREACHABLE);
    CHECK(dial_port(true) == TICKWIRE_CONNECT_TIMED_OUT);
}

void test_socket(void) {
    RUN(a_closed_port_is_unreachable_and_a_silent_one_times_out);
}
