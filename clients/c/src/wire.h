/* The numbers of docs/wire-handshake.md and docs/wire-native.md. */
#ifndef TW_WIRE_H
#define TW_WIRE_H

enum {
    TW_HELLO = 0xF0,
    TW_COOKIE,
    TW_JOIN,
    TW_ANSWER,
    TW_VERSION,
    TW_RETRY,
    TW_UNKNOWN,
    TW_RUN_QUERY,
    TW_RUN_REPLY,
    TW_WIRE_VERSION = 1
};

enum {
    TW_CAN_FINAL = 2,
    TW_CAN_TIMED_ACK = 4,
    TW_CAN_PIECES = 16,
    TW_CAN_PARITY = 32,
    TW_CAN_KICK = 64,
    TW_CAPABILITIES = TW_CAN_FINAL | TW_CAN_TIMED_ACK | TW_CAN_PIECES | TW_CAN_PARITY | TW_CAN_KICK,
    TW_CAN_UNREAD = 256, /* from here on they are agreed as extensions, whose types count from 1 */
    TW_CAN_REPEAT = 512,
    TW_CAN_REDIRECT = 1024,
    TW_EXTENSIONS = 3
};

/* The first byte of a session datagram. */
enum { TW_SESSION = 0xC0, TW_ACK_NOW = 1, TW_PAIR_SECOND = 2, TW_NO_ROOM = 4, TW_COVERED = 8, TW_HEADER_FLAGS = 15 };

/* From 0x10 up, the low four bits of a frame's first byte are its flags or its size. */
enum {
    TW_PING = 0x01,
    TW_LIGHT_ACK,
    TW_NAK,
    TW_DROP,
    TW_CREDIT,
    TW_REPORT,
    TW_ACK2,
    TW_CLOSE,
    TW_CHALLENGE,
    TW_RESPONSE,
    TW_FINAL,
    TW_PIECE = 0x0D,
    TW_UNREAD,
    TW_KICK = 0x0F,
    TW_ACK = 0x10,
    TW_BLOCK = 0x20,
    TW_UNRELIABLE = 0x30,
    TW_TIMED_ACK = 0x40,
    TW_PARITY = 0x50,
    TW_REPEAT = 0x60,
    TW_REDIRECT = 0x70,
    TW_REDIRECT_RESULT = 0x80,
    TW_LOW_BITS = 0x0F
};

/* The flags of data. The last means one thing on a block, and another on unreliable data. */
enum { TW_FIRST = 1, TW_LAST = 2, TW_WHOLE = 3, TW_PACKED = 4, TW_COPY = 8, TW_WANTS_RECEIPT = 8 };

/* The channels that follow the protocol's own. */
enum { TW_CONTROL_CHANNEL, TW_MANIFEST_CHANNEL, TW_BULK_CHANNEL, TW_TRANSFER_CHANNELS };

enum { TW_TICKET_PART_BYTES = 256, TW_MAX_TICKET_BYTES = 4096 };
enum { TW_NARROW_BYTES = 548 };
enum { TW_BLOCK_HEADER_BYTES = 9, TW_LONG_LENGTH = 0x8000 };
enum { TW_ARRIVAL_UNIT_NS = 64000, TW_HELD_UNIT_NS = 8000, TW_HELD_LONGER = 0xFFFF };

#endif
