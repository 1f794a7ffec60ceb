/** The two ways in which a browser can exchange datagrams with a gateway. */
import type { CarrierName, Gateway } from "./types.js";

export interface Carrier {
  readonly name: CarrierName;
  /** The most copies of a small reliable message that are worth sending. */
  readonly maxRepeats: number;
  /** A browser raises this as it explores the path. */
  maxDatagramBytes(): number;
  /** Takes over the datagram, and drops it if too many are waiting. Call it only once the carrier is ready. */
  send(datagram: Uint8Array<ArrayBuffer>): void;
  close(): void;
}

/** Is never called from within a dial or a close. */
export interface CarrierListener {
  onReady(): void;
  onDatagram(datagram: Uint8Array): void;
  onEnd(why: string): void;
}

export type Dial = (name: CarrierName, gateway: Gateway, listener: CarrierListener) => Carrier;

const MAX_WAITING_DATAGRAMS = 256;
const MAX_WAITING_BYTES = 256 * 1024;

export const dial: Dial = (name, gateway, listener) => {
  try {
    return name === "webtransport" ? dialWebTransport(gateway, listener) : dialWebSocket(gateway, listener);
  } catch (error) {
    // The browser lacks this carrier, or the page's policy forbids it.
    queueMicrotask(() => listener.onEnd(String(error)));
    return { name, maxRepeats: Infinity, maxDatagramBytes: () => Infinity, send: ignore, close: ignore };
  }
};

function dialWebTransport({ url, certificateHashes = [] }: Gateway, listener: CarrierListener): Carrier {
  const hashes = certificateHashes.map((hash) => ({ algorithm: "sha-256", value: fromHex(hash) }));
  const transport = new WebTransport(url, {
    requireUnreliable: true,
    congestionControl: "low-latency",
    ...(hashes.length > 0 && { serverCertificateHashes: hashes }),
  });
  let writer: WritableStreamDefaultWriter<Uint8Array> | undefined;
  let waiting = 0;
  const onWritten = () => waiting--;

  async function run(): Promise<void> {
    await transport.ready;
    // Safari has only the newer way to write, and Chromium only the older.
    const datagrams: WebTransportDatagramDuplexStream & { createWritable?(): WritableStream } = transport.datagrams;
    // By default a browser may keep as little as one datagram for a reader that is busy.
    datagrams.incomingHighWaterMark = MAX_WAITING_DATAGRAMS;
    datagrams.outgoingHighWaterMark = MAX_WAITING_DATAGRAMS;
    writer = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
    const reader = (datagrams.readable as ReadableStream<Uint8Array>).getReader();
    listener.onReady();
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      listener.onDatagram(next.value);
    }
  }

  Promise.race([run(), transport.closed]).then(
    () => listener.onEnd("the gateway closed the session"),
    (error: unknown) => listener.onEnd(String(error)),
  );
  return {
    name: "webtransport",
    // Chromium's QUIC is known to keep its pace through random loss. In Firefox's, more copies queue and add delay.
    maxRepeats: navigator.userAgent.includes("Chrome/") ? Infinity : 1,
    maxDatagramBytes: () => transport.datagrams.maxDatagramSize,
    send(datagram) {
      if (writer && waiting < MAX_WAITING_DATAGRAMS) {
        waiting++;
        writer.write(datagram).then(onWritten, onWritten);
      }
    },
    close: () => transport.close(),
  };
}

function dialWebSocket({ url }: Gateway, listener: CarrierListener): Carrier {
  const socket = new WebSocket(url.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  socket.onopen = () => listener.onReady();
  socket.onmessage = ({ data }) => {
    if (data instanceof ArrayBuffer) listener.onDatagram(new Uint8Array(data));
  };
  socket.onclose = ({ code, reason }) => listener.onEnd(`closed with code ${code} ${reason}`.trim());
  return {
    name: "websocket",
    maxRepeats: Infinity,
    maxDatagramBytes: () => Infinity,
    send(datagram) {
      if (socket.readyState === WebSocket.OPEN && socket.bufferedAmount < MAX_WAITING_BYTES) socket.send(datagram);
    },
    close: () => socket.close(),
  };
}

function fromHex(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(text.match(/[0-9a-f]{2}/gi) ?? [], (pair) => parseInt(pair, 16));
}

function ignore(): void {
  // A carrier that could not start has nothing to send on or to close.
}
