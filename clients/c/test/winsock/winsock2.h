/* As much of Winsock as socket.c needs, on top of POSIX. What recv gives is up to the test. */
#ifndef TW_MOCK_WINSOCK_H
#define TW_MOCK_WINSOCK_H

#include <stdint.h>
#include <sys/socket.h>
#include <unistd.h>

typedef int SOCKET, WSADATA;
typedef sa_family_t ADDRESS_FAMILY;
typedef long LONG;
typedef unsigned long DWORD;
typedef void *HANDLE;
typedef DWORD (*LPTHREAD_START_ROUTINE)(void *);
typedef struct {
    int64_t QuadPart;
} LARGE_INTEGER;

enum { INVALID_SOCKET = -1, FIONBIO };
enum { WSAEWOULDBLOCK = 10035, WSAENOTSOCK = 10038, WSAEMSGSIZE = 10040 };
enum { WSAENETDOWN = 10050, WSAENETRESET = 10052, WSAECONNRESET = 10054, WSAECONNREFUSED = 10061 };

int WSAGetLastError(void);
int mock_recv(void);

#define WSAStartup(version, data) (*(data) = 0)
#define WINAPI
#define CreateThread(security, stack, run, argument, flags, id) ((run)(argument), (argument))
#define CloseHandle(handle) (void)(handle)
#define InterlockedExchangeAdd(count, amount) ((*(count) += (amount)) - (amount))
#define WSACleanup() (void)0
#define WSAPoll(waited, count, ms) ((void)(waited), (void)(ms))
#define QueryPerformanceCounter(ticks) ((ticks)->QuadPart = 1)
#define QueryPerformanceFrequency(rate) ((rate)->QuadPart = 1)
#define ioctlsocket(handle, command, on) ((void)(handle), (void)(on), 0)
#define closesocket close
#define recv(handle, buffer, capacity, flags) ((void)(handle), (void)(buffer), mock_recv())
#define send(handle, buffer, length, flags) ((void)(buffer), (length))
#define sendto(handle, buffer, length, flags, to, to_length) ((void)(handle), (void)(buffer), (void)(to), (length))

#endif
