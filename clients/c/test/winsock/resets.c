/* Winsock reports ICMP errors as failed reads, between the datagrams. */
#include "tickwire.h"

#include <assert.h>
#include <stdio.h>
#include <winsock2.h>

static const int FAILURES[] = {WSAECONNRESET, WSAENETRESET, WSAEMSGSIZE, WSAENETRESET, WSAEWOULDBLOCK};
static size_t reads;

int mock_recv(void) {
    reads += reads < sizeof FAILURES / sizeof FAILURES[0];
    return -1;
}

int WSAGetLastError(void) {
    return FAILURES[reads - 1];
}

int main(void) {
    tickwire_ticket ticket;
    tickwire_client *client = NULL;
    tickwire_socket *udp = NULL;
    assert(tickwire_ticket_make(&ticket, "127.0.0.1:7777", TICKWIRE_PLAINTEXT, NULL) == TICKWIRE_OK);
    assert(tickwire_create(&client, &(tickwire_config){.protocol = "p"}, &ticket, tickwire_now_ns()) == TICKWIRE_OK);
    assert(tickwire_socket_open(&udp, client, &ticket) == TICKWIRE_OK);
    tickwire_socket_receive(udp);
    tickwire_stats stats;
    tickwire_get_stats(client, &stats);
    assert(WSAGetLastError() == WSAEWOULDBLOCK && "reading goes on behind an ICMP error");
    assert(stats.datagrams_dropped == 1 && "only the oversized datagram counts as damage");
    tickwire_socket_destroy(udp);
    tickwire_destroy(client);
    puts("winsock: 1 passed, 0 failed");
    return 0;
}
