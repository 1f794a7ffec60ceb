/* The addresses of a server's name, found without holding up a frame. Only socket.c includes this. */
#ifndef TW_LOOKUP_H
#define TW_LOOKUP_H

#include "system.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_OF_A_FAMILY = 4 };

typedef struct {
    struct sockaddr_storage storage;
    socklen_t length;
} address;

typedef struct {
    char host[256];
    uint16_t port;
    address found[2][MOST_OF_A_FAMILY]; /* by family_index */
    size_t counts[2];
} server_name;

static size_t family_index(const address *a) {
    return a->storage.ss_family == AF_INET;
}

static bool is_resolved(const server_name *name) {
    return name->counts[0] + name->counts[1] > 0;
}

static bool is_literal(const server_name *name) {
    struct in6_addr parsed;
    return inet_pton(AF_INET, name->host, &parsed) == 1 || inet_pton(AF_INET6, name->host, &parsed) == 1;
}

/* Blocks, unless the host is a literal. */
static void resolve(server_name *name) {
    char port[8];
    (void)snprintf(port, sizeof port, "%u", (unsigned)name->port);
    struct addrinfo wanted = {.ai_socktype = SOCK_DGRAM};
    struct addrinfo *found = NULL;
    name->counts[0] = name->counts[1] = 0;
    if (getaddrinfo(name->host, port, &wanted, &found) != 0) {
        return;
    }
    for (const struct addrinfo *item = found; item; item = item->ai_next) {
        address a = {.length = (socklen_t)item->ai_addrlen};
        memcpy(&a.storage, item->ai_addr, item->ai_addrlen);
        size_t family = family_index(&a);
        if (name->counts[family] < MOST_OF_A_FAMILY) {
            name->found[family][name->counts[family]++] = a;
        }
    }
    freeaddrinfo(found);
}

/* A lookup cannot be cancelled, so its thread and the socket both hold it, and the last to let go frees it. */
typedef struct {
    shared_count holders;
    server_name name;
} lookup;

static void release_lookup(lookup *l) {
    if (l && add_shared(&l->holders, -1) == 0) {
        free(l);
    }
}

static THREAD_RESULT run_lookup(void *argument) {
    lookup *l = argument;
    if (start_sockets()) {
        resolve(&l->name);
        stop_sockets();
    }
    release_lookup(l);
    return 0;
}

/* Returns null if the system has no memory or no thread to spare. */
static lookup *start_lookup(const server_name *name) {
    lookup *l = calloc(1, sizeof *l);
    if (!l) {
        return NULL;
    }
    l->name = *name;
    add_shared(&l->holders, 2);
    if (is_literal(name)) {
        run_lookup(l);
    } else if (!start_thread(run_lookup, l)) {
        free(l);
        return NULL;
    }
    return l;
}

static bool is_finished(lookup *l) {
    return add_shared(&l->holders, 0) == 1;
}

#endif
