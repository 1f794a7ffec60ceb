/* What differs between POSIX and Windows. Only socket.c includes this, so the rest builds where there is neither. */
#ifndef TW_SYSTEM_H
#define TW_SYSTEM_H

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
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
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

enum { RECEIVE_BUFFER_BYTES = 1 << 20 };

/* What a read gives in place of a length. */
enum { NOTHING = -1, ICMP_ERROR = -2 };

#ifdef _WIN32

static int64_t steady_clock_ns(void) {
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return ticks.QuadPart / rate.QuadPart * TW_SECOND + ticks.QuadPart % rate.QuadPart * TW_SECOND / rate.QuadPart;
}

typedef volatile LONG shared_count;
#define THREAD_RESULT DWORD WINAPI

static long add_shared(shared_count *count, long amount) {
    return InterlockedExchangeAdd(count, amount) + amount;
}

static bool start_thread(LPTHREAD_START_ROUTINE run, void *argument) {
    HANDLE thread = CreateThread(NULL, 0, run, argument, 0, NULL);
    if (thread) {
        CloseHandle(thread);
    }
    return thread != NULL;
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
    /* Wine, and so Proton, names a closed port as POSIX does. */
    bool is_icmp = error == WSAECONNRESET || error == WSAENETRESET || error == WSAECONNREFUSED;
    return error == WSAEMSGSIZE ? (int64_t)capacity : is_icmp ? ICMP_ERROR : NOTHING;
}

#else

static int64_t read_clock_ns(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * TW_SECOND + time.tv_nsec;
}

static int64_t steady_clock_ns(void) {
#ifdef CLOCK_BOOTTIME /* Where there is one, the monotonic clock stops in a sleep. */
    return read_clock_ns(CLOCK_BOOTTIME);
#else
    return read_clock_ns(CLOCK_MONOTONIC);
#endif
}

typedef atomic_long shared_count;
#define THREAD_RESULT void *

static long add_shared(shared_count *count, long amount) {
    return atomic_fetch_add(count, amount) + amount;
}

static bool start_thread(void *(*run)(void *), void *argument) {
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, run, argument) == 0;
    if (started) {
        pthread_detach(thread);
    }
    return started;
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

#endif
