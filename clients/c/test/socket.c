/* The library's own socket, against ports of this test's on loopback. */
#ifdef _WIN32
#include <winsock2.h>
typedef int socklen_t;
typedef SOCKET descriptor;
typedef int io_length;
#else
#define _DEFAULT_SOURCE
#include <netinet/in.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <unistd.h>
typedef int descriptor;
typedef size_t io_length;
#define closesocket close
#endif

#include "rig.h"

static descriptor open_port(uint16_t *port) {
#ifdef _WIN32
    CHECK(WSAStartup(MAKEWORD(2, 2), &(WSADATA){0}) == 0);
#endif
    descriptor handle = socket(AF_INET, SOCK_DGRAM, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    CHECK(bind(handle, (struct sockaddr *)&address, length) == 0);
    CHECK(getsockname(handle, (struct sockaddr *)&address, &length) == 0);
    *port = ntohs(address.sin_port);
    return handle;
}

static tickwire_cause dial_port(bool stays_open) {
    tickwire_ticket ticket = {.trust = TICKWIRE_PLAINTEXT, .host = "127.0.0.1"};
    descriptor silent = open_port(&ticket.port);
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

/* The rig's server end behind a port, which follows its client and can be deaf to one of the client's ports. */
typedef struct {
    tickwire_client *end;
    descriptor handle;
    struct sockaddr_in client;
    uint16_t dead_port;
} server;

static bool is_readable(descriptor handle) {
    fd_set set;
    FD_ZERO(&set);
    FD_SET(handle, &set);
    return select((int)handle + 1, &set, NULL, NULL, &(struct timeval){0, 0}) == 1;
}

static void serve(server *s) {
    char datagram[TICKWIRE_MAX_DATAGRAM_BYTES];
    while (is_readable(s->handle)) {
        struct sockaddr_in from;
        socklen_t from_length = sizeof from;
        int64_t length = recvfrom(s->handle, datagram, sizeof datagram, 0, (struct sockaddr *)&from, &from_length);
        if (length > 0 && from.sin_port != s->dead_port) {
            tickwire_input(s->end, datagram, (size_t)length, tickwire_now_ns());
            if (from.sin_port != s->client.sin_port) {
                tickwire_moved(s->end); /* Its ping stands in for a challenge. */
            }
            s->client = from;
        }
    }
    tickwire_advance(s->end, tickwire_now_ns());
    for (size_t length; (length = tickwire_output(s->end, (uint8_t *)datagram, tickwire_now_ns())) > 0;) {
        if (s->client.sin_port != s->dead_port) {
            sendto(s->handle, datagram, (io_length)length, 0, (struct sockaddr *)&s->client, sizeof s->client);
        }
    }
}

static void deliver(tickwire_client *client, tickwire_socket *udp, server *s, int64_t tag) {
    CHECK(tickwire_send_with(client, ORDERED, "", 0, tag, 0) == TICKWIRE_OK);
    while (tickwire_delivered_tag(client, ORDERED) != tag) {
        tickwire_socket_flush(udp);
        serve(s);
        tickwire_socket_wait(udp, 5);
        tickwire_socket_receive(udp);
        for (tickwire_event event; tickwire_poll(client, &event);) {
            CHECK(event.type != TICKWIRE_EVENT_CLOSE);
        }
    }
}

static void takes_a_new_port_each_time_that_its_flow_is_dropped(void) {
    rig *r = rig_open_at((link_faults){.delay_ns = TW_MS}, 1, tickwire_now_ns());
    tickwire_ticket ticket = {.host = "localhost"};
    server s = {.end = r->server.c, .handle = open_port(&ticket.port)};
    tickwire_socket *udp = NULL;
    CHECK(tickwire_socket_open(&udp, r->client.c, &ticket) == TICKWIRE_OK);
    for (int64_t tag = 0; tag < 3; tag++) {
        deliver(r->client.c, udp, &s, tag);
        CHECK(s.client.sin_port != s.dead_port);
        s.dead_port = s.client.sin_port;
    }
    tickwire_socket_destroy(udp);
    closesocket(s.handle);
}

void test_socket(void) {
    RUN(takes_a_new_port_each_time_that_its_flow_is_dropped);
    RUN(a_closed_port_is_unreachable_and_a_silent_one_times_out);
}
