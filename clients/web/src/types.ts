/** The package's public data. Each list of names is in the order of its enum in tickwire.h. */

export const CARRIERS = ["webtransport", "websocket"] as const;
export type CarrierName = (typeof CARRIERS)[number];

export const MODES = ["reliable", "reliable-unordered", "unreliable", "latest"] as const;
export type Mode = (typeof MODES)[number];

export interface Channel<Name extends string = string> {
  readonly name: Name;
  readonly mode: Mode;
  /** From 0 to 7, and 4 by default. Each step earns four times the bandwidth. */
  readonly priority?: number;
  /** A message that has not arrived by then is given up. There is none by default. */
  readonly timeToLiveMs?: number;
  /** False resends a small reliable message only once it is known to be lost. */
  readonly repeats?: boolean;
}

export interface Gateway {
  /** `https://HOST:PORT/NAME` */
  readonly url: string;
  /** SHA-256, in hexadecimal. WebTransport then takes a short-lived certificate that no authority has signed. */
  readonly certificateHashes?: readonly string[];
}

export interface Options<Name extends string = string> {
  /** The server's name for its protocol. */
  readonly protocol: string;
  /** Names and modes must be the server's, in the same order. */
  readonly channels: readonly Channel<Name>[];
  /**
   * A matchmaker's `tw1-ticket-…`. Without a matchmaker, say whom to trust: the holder of a `tw1-server-public-…` key,
   * whoever answers, or a server without encryption.
   */
  readonly ticket: string | { readonly serverKey: string } | { readonly trust: "any-server" | "plaintext" };
  /** Is needed unless the ticket names one, and replaces that one. */
  readonly gateway?: Gateway;
  /** The carriers to try, best first. The default is WebTransport, then WebSocket. */
  readonly carriers?: readonly CarrierName[];
  /** Goes to the server's `onJoin`, and to that of each server that it redirects to. */
  readonly joinPayload?: Data;
  /** The downloads to accept. Any other offer is refused. */
  readonly downloads?: readonly { readonly type: number; readonly maxBytes: number }[];
  /** False refuses the server's redirects. */
  readonly followRedirects?: boolean;
  /** 256 KiB by default, and at most 8 MiB. The lower end's value holds. */
  readonly maxMessageBytes?: number;
  /** 10 s by default. */
  readonly connectTimeoutMs?: number;
  /** 10 s by default. */
  readonly idleTimeoutMs?: number;
  /** How long a close may make no progress: 5 s by default. */
  readonly closeTimeoutMs?: number;
}

/** A string is sent as UTF-8. */
export type Data = string | ArrayBuffer | ArrayBufferView;

export interface SendOptions {
  /** Replaces the channel's. */
  readonly timeToLiveMs?: number;
}

export const RECEIPTS = ["delivered", "not-confirmed", "expired"] as const;
/** A message that is "not-confirmed" may have arrived all the same. One that is "not-sent" never left. */
export type Receipt = (typeof RECEIPTS)[number] | "not-sent";

export const CLOSE_CAUSES = [
  "closed",
  "closed-by-peer",
  "truncated",
  "peer-failed",
  "kicked",
  "timed-out",
  "stalled",
  "reset",
  "connect-timed-out",
  "wrong-key",
  "refused",
  "server-full",
  "incompatible",
  "token-required",
  "token-expired",
  "token-reused",
  "token-forged",
  "token-wrong-server",
  "unreachable",
  "replaced",
  "redirected",
] as const;
/** "failed" is this end's own: an option is wrong, or the worker could not load or run. */
export type CloseCause = (typeof CLOSE_CAUSES)[number] | "failed";

export const RETRIES = ["later", "with-new-ticket", "game-decides", "never"] as const;

export interface CloseReason {
  readonly cause: CloseCause;
  /** Whether connecting again can help. A ticket that has opened a connection always needs replacing. */
  readonly retry: (typeof RETRIES)[number];
  /** May be the server's, so show it as text and never as HTML. */
  readonly text: string;
  /** Reliable messages may not have arrived. */
  readonly unconfirmed: boolean;
  /** The game's own code, after a kick. */
  readonly kickCode?: number;
}

/** In the order of the codes in docs/transfers.md. */
export const ABORT_CAUSES = [
  "other",
  "cancelled",
  "refused",
  "superseded",
  "unsupported",
  "too-large",
  "busy",
  "timed-out",
  "disconnected",
  "bad-name",
  "file-exists",
  "disk-full",
  "io-error",
  "source-changed",
  "corrupt",
  "callback-failed",
  "internal-error",
] as const;
export type AbortCause = (typeof ABORT_CAUSES)[number];

/** What a listener gets, for each type of event. A `server` is 0 at first, and higher after each redirect. */
export interface Events<Name extends string = string> {
  /** `arrivalMs` is on the clock of `performance.now()`. */
  message: {
    readonly channel: Name;
    readonly data: Uint8Array<ArrayBuffer>;
    readonly arrivalMs: number;
    readonly server: number;
  };
  /** A channel that refused a send takes messages again. */
  writable: { readonly channel: Name };
  progress: { readonly type: number; readonly bytes: number; readonly totalBytes: number };
  download: { readonly type: number; readonly data: Uint8Array<ArrayBuffer> };
  /** A download has ended without its data. */
  abort: { readonly type: number; readonly cause: AbortCause; readonly text: string };
  /** Datagrams now go by this carrier. */
  carrier: { readonly carrier: CarrierName };
  /**
   * Sends now go to another server. So did the last few before this event, while it was on its way from the worker:
   * `forwarded` counts them for each channel.
   */
  redirect: { readonly server: number; readonly forwarded: Readonly<Record<Name, number>> };
  /** The last word from the server before a redirect. Until then its messages still arrive. */
  leave: { readonly server: number; readonly reason: CloseReason };
  /** The server of a redirect did not let the player in, so play goes on where it was. */
  stay: { readonly reason: CloseReason };
}

export interface ServerClock {
  /** The server's `System.nanoTime()`, in milliseconds. It runs backwards only if a clock steps, or at a redirect. */
  now(): number;
  /** The most that this is wrong by, beyond the coarseness of the browser's clock. It is infinite for a round trip after a redirect. */
  readonly errorMs: number;
}

/** In the order in which wasm/exports.c writes them. */
export const STATS = [
  "rttMs",
  "jitterMs",
  "loss",
  "datagramsSent",
  "datagramsReceived",
  "datagramsLost",
  "datagramsDropped",
  "datagramsRecovered",
  "bytesSent",
  "bytesReceived",
  "blocksResent",
  "blocksRepeated",
  "queuedBytes",
  "paceBytesPerSecond",
  "maxMessageBytes",
] as const;
/** `loss` is the recent share of this end's datagrams that were lost. docs/web.md explains the others. */
export type Stats = Readonly<Record<(typeof STATS)[number], number>>;

/** Faults that apply to each direction. */
export interface Impairment {
  readonly delayMs?: number;
  /** Up to this much more delay, at random. */
  readonly jitterMs?: number;
  /** The share of datagrams that are lost, from 0 to 1. */
  readonly loss?: number;
}
