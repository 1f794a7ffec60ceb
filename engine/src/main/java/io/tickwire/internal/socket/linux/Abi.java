package io.tickwire.internal.socket.linux;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * The numbers and layouts of Linux on x86-64 and AArch64, which differ only in {@code epoll_event}. A test compiles
 * each against the system's headers: as the C macro of its name, or as the expression in its {@link C}.
 */
final class Abi {
    /** A constant's value in C. */
    @Retention(RetentionPolicy.RUNTIME)
    @interface C {
        String value();
    }

    // Sockets
    static final int AF_UNSPEC = 0;
    static final int AF_INET = 2;
    static final int AF_INET6 = 10;
    static final int SOCK_DGRAM = 2;
    static final int SOCK_NONBLOCK = 0x800;
    static final int SOCK_CLOEXEC = 0x80000;

    // Options and control messages
    static final int SOL_SOCKET = 1;
    static final int SO_BROADCAST = 6;
    static final int SO_REUSEADDR = 2;
    static final int SO_SNDBUF = 7;
    static final int SO_RCVBUF = 8;
    static final int SO_TIMESTAMPNS = 35;
    static final int SO_RXQ_OVFL = 40;
    static final int SOL_IP = 0;
    static final int IP_PKTINFO = 8;
    static final int IP_MTU_DISCOVER = 10;
    static final int IP_PMTUDISC_WANT = 1;
    static final int IP_PMTUDISC_PROBE = 3;
    static final int IP_ADD_MEMBERSHIP = 35;
    static final int IP_MULTICAST_ALL = 49;
    static final int SOL_IPV6 = 41;
    static final int IPV6_ADD_MEMBERSHIP = 20;
    static final int IPV6_MTU_DISCOVER = 23;
    static final int IPV6_PMTUDISC_WANT = 1;
    static final int IPV6_PMTUDISC_PROBE = 3;
    static final int IPV6_V6ONLY = 26;
    static final int IPV6_MULTICAST_ALL = 29;
    static final int IPV6_RECVPKTINFO = 49;
    static final int IPV6_PKTINFO = 50;
    static final int IPV6_DONTFRAG = 62;
    static final int SOL_UDP = 17;
    static final int UDP_SEGMENT = 103;
    static final int UDP_GRO = 104;

    // Waiting and time
    static final int POLLIN = 1;
    static final int POLLOUT = 4;
    static final int EPOLLIN = 1;
    static final int EPOLL_CTL_ADD = 1;
    static final int EPOLL_CTL_DEL = 2;
    static final int EPOLL_CLOEXEC = 0x80000;
    static final int EFD_NONBLOCK = 0x800;
    static final int EFD_CLOEXEC = 0x80000;
    static final int CLOCK_REALTIME = 0;

    // Errors
    static final int EINTR = 4;
    static final int EIO = 5;
    static final int EBADF = 9;
    static final int EAGAIN = 11;
    static final int EINVAL = 22;
    static final int ENOSYS = 38;
    static final int EMSGSIZE = 90;
    static final int EAFNOSUPPORT = 97;
    static final int ENOBUFS = 105;
    static final int ECONNREFUSED = 111;

    @C("offsetof(struct msghdr, msg_name)")
    static final int MSG_NAME = 0;

    @C("offsetof(struct msghdr, msg_namelen)")
    static final int MSG_NAME_LENGTH = 8;

    @C("offsetof(struct msghdr, msg_iov)")
    static final int MSG_IOV = 16;

    @C("offsetof(struct msghdr, msg_iovlen)")
    static final int MSG_IOV_COUNT = 24;

    @C("offsetof(struct msghdr, msg_control)")
    static final int MSG_CONTROL = 32;

    @C("offsetof(struct msghdr, msg_controllen)")
    static final int MSG_CONTROL_LENGTH = 40;

    @C("sizeof(struct mmsghdr)")
    static final int MMSG_BYTES = 64;

    @C("offsetof(struct mmsghdr, msg_len)")
    static final int MMSG_LENGTH = 56;

    @C("sizeof(struct iovec)")
    static final int IOV_BYTES = 16;

    @C("offsetof(struct iovec, iov_base)")
    static final int IOV_BASE = 0;

    @C("offsetof(struct iovec, iov_len)")
    static final int IOV_LENGTH = 8;

    @C("sizeof(struct cmsghdr)")
    static final int CMSG_BYTES = 16;

    @C("offsetof(struct cmsghdr, cmsg_len)")
    static final int CMSG_LENGTH = 0;

    @C("offsetof(struct cmsghdr, cmsg_level)")
    static final int CMSG_LEVEL = 8;

    @C("offsetof(struct cmsghdr, cmsg_type)")
    static final int CMSG_TYPE = 12;

    @C("sizeof(struct sockaddr_in)")
    static final int SIN_BYTES = 16;

    @C("offsetof(struct sockaddr_in, sin_family)")
    static final int SIN_FAMILY = 0;

    @C("offsetof(struct sockaddr_in, sin_port)")
    static final int SIN_PORT = 2;

    @C("offsetof(struct sockaddr_in, sin_addr)")
    static final int SIN_ADDRESS = 4;

    @C("sizeof(struct sockaddr_in6)")
    static final int SIN6_BYTES = 28;

    @C("offsetof(struct sockaddr_in6, sin6_flowinfo)")
    static final int SIN6_FLOW = 4;

    @C("offsetof(struct sockaddr_in6, sin6_addr)")
    static final int SIN6_ADDRESS = 8;

    @C("offsetof(struct sockaddr_in6, sin6_scope_id)")
    static final int SIN6_SCOPE = 24;

    @C("sizeof(struct in_pktinfo)")
    static final int PKTINFO_BYTES = 12;

    @C("offsetof(struct in_pktinfo, ipi_spec_dst)")
    static final int PKTINFO_LOCAL = 4;

    @C("sizeof(struct in6_pktinfo)")
    static final int PKTINFO6_BYTES = 20;

    @C("offsetof(struct in6_pktinfo, ipi6_addr)")
    static final int PKTINFO6_ADDRESS = 0;

    @C("offsetof(struct in6_pktinfo, ipi6_ifindex)")
    static final int PKTINFO6_INTERFACE = 16;

    @C("sizeof(struct ip_mreqn)")
    static final int MREQ_BYTES = 12;

    @C("offsetof(struct ip_mreqn, imr_ifindex)")
    static final int MREQ_INTERFACE = 8;

    @C("sizeof(struct ipv6_mreq)")
    static final int MREQ6_BYTES = 20;

    @C("offsetof(struct ipv6_mreq, ipv6mr_interface)")
    static final int MREQ6_INTERFACE = 16;

    @C("sizeof(struct timespec)")
    static final int TIMESPEC_BYTES = 16;

    @C("offsetof(struct timespec, tv_sec)")
    static final int TIMESPEC_SECONDS = 0;

    @C("offsetof(struct timespec, tv_nsec)")
    static final int TIMESPEC_NANOS = 8;

    @C("sizeof(struct pollfd)")
    static final int POLLFD_BYTES = 8;

    @C("offsetof(struct pollfd, fd)")
    static final int POLLFD_FD = 0;

    @C("offsetof(struct pollfd, events)")
    static final int POLLFD_EVENTS = 4;

    @C("offsetof(struct pollfd, revents)")
    static final int POLLFD_RESULT = 6;

    private Abi() {}

    /** Returns the offset of {@code epoll_event.data}, its last 8 bytes. Only x86-64 packs the structure. */
    static int epollDataOffset(String architecture) {
        return architecture.equals("amd64") ? 4 : 8;
    }

    /** Returns {@code CMSG_ALIGN(length)}. */
    static int alignControl(int length) {
        return (length + Long.BYTES - 1) & -Long.BYTES;
    }
}
