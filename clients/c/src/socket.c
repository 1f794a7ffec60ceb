/* The only file that touches the operating system. */
#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
typedef SOCKET descriptor;
typedef int io_length;
typedef ADDRESS_FAMILY sa_family_t;
#define poll WSAPoll
#else
#define _DEFAULT_SOURCE  /* NOLINT: the C library's own switch */
#define _DARWIN_C_SOURCE /* NOLINT */
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
typedef int descriptor;
typedef size_t io_length;
#define INVALID_SOCKET (-1)
#define closesocket close
#endif

#include "bytes.h"
#include "tickwire.h"
#include "wire.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_ROUTES = 4, RECEIVE_BUFFER_BYTES = 1 << 20, READS_PER_FLUSH = 256, MOST_READS = 4096 };

/* What a read gives in place of a length. */
enum { NOTHING = -1, ICMP_ERROR = -2 };

/*
 * The handle is not connected, so the system chooses the way anew for each datagram when the network changes. But only
 * a connected socket is sure to be told of a closed port, so while the server is silent a probe repeats each HELLO.
 */
typedef struct {
    descriptor handle, probe;
    const char *trouble; /* what the probe has met since the client was last told */
    struct sockaddr_storage address;
    socklen_t address_length;
} route;

/* Every address of the server's name is tried at once, and the first to answer is kept. */
struct tickwire_socket {
    tickwire_client *client;
    route routes[MOST_ROUTES];
    size_t route_count;
    bool greeted;
    int64_t read_ns;
    int64_t rebound_ns;
};

#ifdef _WIN32

int64_t tickwire_now_ns(void) {
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return ticks.QuadPart / rate.QuadPart * TW_SECOND + ticks.QuadPart % rate.QuadPart * TW_SECOND / rate.QuadPart;
}

static bool start_sockets(void) {
    WSADATA data;
    return WSAStartup(MAKEWORD(2, 2), &data) == 0;
}

static void stop_sockets(void) {
    WSACleanup();
}

static bool prepare(descriptor handle) {
    u_long on = 1;
    return ioctlsocket(handle, (long)FIONBIO, &on) == 0;
}

static bool is_socket_broken(void) {
    int error = WSAGetLastError();
    return error == WSAENETDOWN || error == WSAENOTSOCK;
}

/* Winsock reports an oversized datagram and an ICMP error as failures, behind which more may wait. */
static int64_t read_datagram(descriptor handle, uint8_t *buffer, size_t capacity, int64_t *age_ns) {
    (void)age_ns;
    int length = recv(handle, (char *)buffer, (io_length)capacity, 0);
    if (length >= 0) {
        return length;
    }
    int error = WSAGetLastError();
    return error == WSAEMSGSIZE                              ? (int64_t)capacity
           : error == WSAECONNRESET || error == WSAENETRESET ? ICMP_ERROR
                                                             : NOTHING;
}

#else

static int64_t read_clock_ns(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * TW_SECOND + time.tv_nsec;
}

int64_t tickwire_now_ns(void) {
#ifdef CLOCK_BOOTTIME /* Where there is one, the monotonic clock stops in a sleep. */
    return read_clock_ns(CLOCK_BOOTTIME);
#else
    return read_clock_ns(CLOCK_MONOTONIC);
#endif
}

static bool start_sockets(void) {
    return true;
}

static void stop_sockets(void) {
}

static bool prepare(descriptor handle) {
    int on = 1;
    setsockopt(handle, SOL_SOCKET, SO_TIMESTAMP, &on, sizeof on);
#ifdef SO_NOSIGPIPE
    setsockopt(handle, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
#endif
    return fcntl(handle, F_SETFL, O_NONBLOCK) == 0 && fcntl(handle, F_SETFD, FD_CLOEXEC) == 0;
}

/* A phone may take the sockets of a suspended program away. */
static bool is_socket_broken(void) {
    return errno == EPIPE || errno == ENOTCONN;
}

/* The kernel's timestamp keeps the wait for the next frame out of both ends' round trips. */
static int64_t read_datagram(descriptor handle, uint8_t *buffer, size_t capacity, int64_t *age_ns) {
    union {
        struct cmsghdr aligned;
        char bytes[CMSG_SPACE(sizeof(struct timeval))];
    } control;
    struct iovec part;
    part.iov_base = buffer;
    part.iov_len = capacity;
    struct msghdr message = {
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    ssize_t length = recvmsg(handle, &message, 0);
    if (length < 0) {
        return errno == ECONNREFUSED || errno == EHOSTUNREACH || errno == ENETUNREACH ? ICMP_ERROR : NOTHING;
    }
    const struct cmsghdr *item = CMSG_FIRSTHDR(&message);
    if (item && item->cmsg_level == SOL_SOCKET && item->cmsg_type == SCM_TIMESTAMP) {
        struct timeval stamp;
        memcpy(&stamp, CMSG_DATA(item), sizeof stamp);
        *age_ns = read_clock_ns(CLOCK_REALTIME) - stamp.tv_sec * TW_SECOND - stamp.tv_usec * TW_US;
    }
    return length;
}

#endif

static descriptor open_handle(int family) {
    descriptor handle = socket(family, SOCK_DGRAM, 0);
    if (handle == INVALID_SOCKET) {
        return handle;
    }
    /* Binding to any address and port lets Winsock read before the first send. */
    union {
        struct sockaddr_in6 largest;
        struct sockaddr address;
    } any;
    memset(&any, 0, sizeof any);
    any.address.sa_family = (sa_family_t)family;
    socklen_t any_length = family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
    int bytes = RECEIVE_BUFFER_BYTES;
    setsockopt(handle, SOL_SOCKET, SO_RCVBUF, (const char *)&bytes, sizeof bytes);
    if (!prepare(handle) || bind(handle, &any.address, any_length) != 0) {
        closesocket(handle);
        return INVALID_SOCKET;
    }
    return handle;
}

static tickwire_result open_routes(tickwire_socket *s, const tickwire_ticket *ticket) {
    char port[8];
    (void)snprintf(port, sizeof port, "%u", (unsigned)ticket->port);
    struct addrinfo wanted = {.ai_socktype = SOCK_DGRAM};
    struct addrinfo *found = NULL;
    if (!memchr(ticket->host, 0, sizeof ticket->host) || getaddrinfo(ticket->host, port, &wanted, &found) != 0) {
        return TICKWIRE_UNKNOWN_HOST;
    }
    size_t taken[2] = {0, 0}; /* Half of the routes are kept for each family, since either may not work. */
    for (const struct addrinfo *item = found; item; item = item->ai_next) {
        size_t *count = &taken[item->ai_family == AF_INET];
        descriptor handle = *count < MOST_ROUTES / 2 ? open_handle(item->ai_family) : INVALID_SOCKET;
        if (handle != INVALID_SOCKET) {
            route *added = &s->routes[s->route_count++];
            added->handle = handle;
            added->probe = INVALID_SOCKET;
            added->address_length = (socklen_t)item->ai_addrlen;
            memcpy(&added->address, item->ai_addr, item->ai_addrlen);
            ++*count;
        }
    }
    freeaddrinfo(found);
    return s->route_count > 0 ? TICKWIRE_OK : TICKWIRE_SOCKET_FAILED;
}

tickwire_result tickwire_socket_open(tickwire_socket **socket, tickwire_client *client, const tickwire_ticket *ticket) {
    if (!socket || !client || !ticket) {
        return TICKWIRE_NULL_ARGUMENT;
    }
    *socket = NULL;
    if (!start_sockets()) {
        return TICKWIRE_SOCKET_FAILED;
    }
    tickwire_socket *s = calloc(1, sizeof *s);
    if (!s) {
        stop_sockets();
        return TICKWIRE_NO_MEMORY;
    }
    s->client = client;
    tickwire_result result = open_routes(s, ticket);
    if (result == TICKWIRE_OK) {
        *socket = s;
    } else {
        free(s);
        stop_sockets();
    }
    return result;
}

static void close_probe(route *r) {
    if (r->probe != INVALID_SOCKET) {
        closesocket(r->probe);
        r->probe = INVALID_SOCKET;
    }
}

void tickwire_socket_destroy(tickwire_socket *socket) {
    if (socket) {
        tickwire_socket_receive(socket); /* A welcome may be waiting, whose seat has to be given back. */
        tickwire_socket_flush(socket);
        tickwire_quit(socket->client, NULL);
        tickwire_socket_flush(socket);
        for (size_t i = 0; i < socket->route_count; i++) {
            close_probe(&socket->routes[i]);
            closesocket(socket->routes[i].handle);
        }
        free(socket);
        stop_sockets();
    }
}

tickwire_result tickwire_socket_rebind(tickwire_socket *socket) {
    socket->rebound_ns = tickwire_now_ns();
    for (route *r = socket->routes; r < socket->routes + socket->route_count; r++) {
        descriptor handle = open_handle(r->address.ss_family);
        if (handle == INVALID_SOCKET) {
            return TICKWIRE_SOCKET_FAILED;
        }
        closesocket(r->handle);
        r->handle = handle;
        close_probe(r);
    }
    tickwire_moved(socket->client);
    return TICKWIRE_OK;
}

static void keep_only(tickwire_socket *s, size_t kept) {
    for (size_t i = 0; i < s->route_count; i++) {
        close_probe(&s->routes[i]);
        if (i != kept) {
            closesocket(s->routes[i].handle);
        }
    }
    s->routes[0] = s->routes[kept];
    s->route_count = 1;
}

static void send_probe(route *r, const uint8_t *hello, size_t length) {
    if (r->probe == INVALID_SOCKET) {
        r->probe = open_handle(r->address.ss_family);
    }
    if (r->probe != INVALID_SOCKET && connect(r->probe, (const struct sockaddr *)&r->address, r->address_length) != 0) {
        r->trouble = "there is no route to the server";
        close_probe(r);
    }
    if (r->probe != INVALID_SOCKET) {
        (void)send(r->probe, (const char *)hello, (io_length)length, 0);
    }
}

static void read_probes(tickwire_socket *s) {
    bool all_in_trouble = true;
    for (route *r = s->routes; r < s->routes + s->route_count; r++) {
        uint8_t ignored = 0;
        int64_t age_ns = 0;
        if (r->probe != INVALID_SOCKET && read_datagram(r->probe, &ignored, 1, &age_ns) == ICMP_ERROR) {
            r->trouble = "nothing listens on the server's port";
        }
        all_in_trouble &= r->trouble != NULL;
    }
    if (all_in_trouble) {
        tickwire_unreachable(s->client, s->routes[0].trouble);
        for (route *r = s->routes; r < s->routes + s->route_count; r++) {
            r->trouble = NULL;
        }
    }
}

void tickwire_socket_receive(tickwire_socket *socket) {
    uint8_t buffer[TICKWIRE_MAX_DATAGRAM_BYTES + 1];
    int64_t began_ns = tickwire_now_ns();
    size_t at = 0;
    for (int reads = 1; at < socket->route_count && reads <= MOST_READS; reads++) {
        int64_t age_ns = -1;
        int64_t length = read_datagram(socket->routes[at].handle, buffer, sizeof buffer, &age_ns);
        if (length < 0) {
            at += length == NOTHING;
            continue;
        }
        /* Untimed datagrams share one time, so that the pace of reading is not taken for the link's. */
        socket->read_ns = tw_max(socket->read_ns, age_ns < 0 ? began_ns : tickwire_now_ns() - age_ns);
        if (tickwire_input(socket->client, buffer, (size_t)length, socket->read_ns) == TICKWIRE_OK) {
            keep_only(socket, at);
            at = 0;
        }
        if (reads % READS_PER_FLUSH == 0) { /* One ACK can tell of only so many. */
            tickwire_socket_flush(socket);
        }
    }
    /* A step of the wall clock then cannot date the next datagram much too early. */
    socket->read_ns = tw_max(socket->read_ns, at < socket->route_count ? 0 : began_ns);
    tickwire_advance(socket->client, tickwire_now_ns());
    read_probes(socket);
}

/* A datagram that the system refuses counts as lost: the network may come back. */
void tickwire_socket_flush(tickwire_socket *socket) {
    uint8_t buffer[TICKWIRE_MAX_DATAGRAM_BYTES];
    for (;;) {
        int64_t now_ns = tickwire_now_ns();
        size_t length = tickwire_output(socket->client, buffer, now_ns);
        if (length == 0) {
            return;
        }
        bool probing = buffer[0] == TW_HELLO && socket->greeted;
        socket->greeted = buffer[0] == TW_HELLO;
        for (route *r = socket->routes; r < socket->routes + socket->route_count; r++) {
            const struct sockaddr *to = (const struct sockaddr *)&r->address;
            if (sendto(r->handle, (const char *)buffer, (io_length)length, 0, to, r->address_length) < 0 &&
                is_socket_broken() && now_ns - socket->rebound_ns >= TW_SECOND) {
                tickwire_socket_rebind(socket);
            }
            if (probing) {
                send_probe(r, buffer, length);
            }
        }
    }
}

void tickwire_socket_wait(tickwire_socket *socket, uint32_t timeout_ms) {
    struct pollfd waited[MOST_ROUTES];
    for (size_t i = 0; i < socket->route_count; i++) {
        waited[i] = (struct pollfd){.fd = socket->routes[i].handle, .events = POLLIN};
    }
    int64_t wait_ns = tw_clamp(tickwire_due_ns(socket->client) - tickwire_now_ns(), 0, timeout_ms * TW_MS);
    poll(waited, (unsigned)socket->route_count, (int)tw_min((wait_ns + TW_MS - 1) / TW_MS, INT32_MAX));
}
