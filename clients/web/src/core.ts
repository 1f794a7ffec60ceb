/** The C client, through wasm/exports.c. Only this file knows of pointers. */
import type { Notice, Settings } from "./messages.js";
import { ABORT_CAUSES, CLOSE_CAUSES, MODES, RECEIPTS, RETRIES, STATS } from "./types.js";
import type { CloseReason, Gateway, Stats } from "./types.js";

type Pointer = number;
type Result = number;

interface Exports {
  readonly memory: WebAssembly.Memory;
  _initialize(): void;
  allocate(bytes: number): Pointer;
  release(memory: Pointer): void;
  resultText(result: Result): Pointer;
  retry(cause: number): number;
  parseTicket(text: Pointer): Result;
  makeTicket(trust: number, serverKey: Pointer): Result;
  findGateway(ticket: Pointer): Result;
  addChannel(name: Pointer, mode: number, priority: number, timeToLiveMs: number, withoutRepeats: number): Result;
  create(
    protocol: Pointer,
    payload: Pointer,
    payloadBytes: number,
    maxMessageBytes: number,
    connectTimeoutMs: number,
    idleTimeoutMs: number,
    closeTimeoutMs: number,
    nowMs: number,
  ): Result;
  send(channel: number, data: Pointer, bytes: number, tag: number, timeToLiveMs: number): Result;
  close(reason: Pointer): void;
  quit(reason: Pointer): void;
  poll(): Pointer;
  accept(buffer: Pointer, capacity: number): Result;
  abort(transfer: number): Result;
  follow(payload: Pointer, bytes: number): number;
  decline(reason: Pointer): void;
  clock(nowMs: number): Pointer;
  stats(): Pointer;
  input(server: number, datagram: Pointer, bytes: number, arrivalMs: number): void;
  advance(nowMs: number): void;
  output(nowMs: number): void;
  dueMs(): number;
  limitCarrier(maxDatagramBytes: number, maxRepeats: number): void;
  moved(server: number): void;
  unreachable(server: number, why: Pointer): void;
  isNeeded(server: number): number;
}

const SEND_RESULTS = ["queued", "back-pressured", "too-large", "not-open"] as const;
export type SendResult = (typeof SEND_RESULTS)[number];

const TRUSTS = ["pinned", "any-server", "plaintext"] as const;
const EVENT_TYPES = [
  "open",
  "message",
  "receipt",
  "offer",
  "progress",
  "completed",
  "aborted",
  "close",
  "redirect",
  "switched",
  "stayed",
  "left",
] as const;
const EVENT_FIELDS = [
  "type",
  "server",
  "code",
  "channel",
  "transfer",
  "data",
  "bytes",
  "totalBytes",
  "tag",
  "arrivalMs",
  "unconfirmed",
] as const;
type RawEvent = Record<(typeof EVENT_FIELDS)[number], number>;

const DEFAULT_PRIORITY = 4;
const HASH_BYTES = 32;
const WASI_BAD_FILE = 8;
const NARROWEST_DATAGRAM_BYTES = 548;
const WIDEST_DATAGRAM_BYTES = 1200;
const MOST_REPEATS = 6;

export type CoreEvent =
  | Extract<Notice, { kind: "message" | "receipt" | "progress" | "download" | "abort" | "leave" | "stay" | "close" }>
  | { readonly kind: "open" | "switch"; readonly server: number }
  | { readonly kind: "join"; readonly server: number; readonly gateway: Gateway };

/** Is called from within {@link Core.output}, so it must not call the core. */
export interface CoreOutput {
  onDatagram(server: number, datagram: Uint8Array<ArrayBuffer>): void;
  /** The server has stopped answering on the present path. */
  onSilence(server: number): void;
}

export class Core {
  private readonly wasm: Exports;
  /** The buffer of each running download, by its server and type. */
  private readonly downloads = new Map<string, Pointer>();
  private foundGateway: Gateway | undefined;

  /** Starts to connect. Throws with the cause if a setting is wrong. */
  constructor(
    module: WebAssembly.Module,
    private readonly settings: Settings,
    output: CoreOutput,
    nowMs: number,
  ) {
    const host = {
      fillRandom: (at: Pointer, bytes: number) => void crypto.getRandomValues(this.view(at, bytes)),
      onOutput: (server: number, at: Pointer, bytes: number) => output.onDatagram(server, this.view(at, bytes).slice()),
      onSilence: (server: number) => output.onSilence(server),
      onGateway: (url: Pointer, hashes: Pointer, count: number) => {
        const hash = (_: unknown, index: number) => toHex(this.view(hashes + index * HASH_BYTES, HASH_BYTES));
        this.foundGateway = { url: this.cString(url), certificateHashes: Array.from({ length: count }, hash) };
      },
    };
    // The C library's snprintf is linked with code for files, which it never calls.
    const noFile = () => WASI_BAD_FILE;
    const wasi = { fd_close: noFile, fd_seek: noFile, fd_write: noFile };
    this.wasm = new WebAssembly.Instance(module, { host, wasi_snapshot_preview1: wasi }).exports as unknown as Exports;
    this.wasm._initialize();
    this.readTicket(settings.ticket);
    for (const { name, mode, priority = DEFAULT_PRIORITY, timeToLiveMs = 0, repeats = true } of settings.channels) {
      const text = this.copyIn(name);
      this.check(this.wasm.addChannel(text, MODES.indexOf(mode), priority, timeToLiveMs, Number(!repeats)));
    }
    this.check(
      this.wasm.create(
        this.copyIn(settings.protocol),
        this.copyIn(settings.joinPayload),
        settings.joinPayload.length,
        settings.maxMessageBytes ?? 0,
        settings.connectTimeoutMs ?? 0,
        settings.idleTimeoutMs ?? 0,
        settings.closeTimeoutMs ?? 0,
        nowMs,
      ),
    );
  }

  private readTicket(ticket: Settings["ticket"]): void {
    if (typeof ticket === "string") {
      this.check(this.lend(ticket, (at) => this.wasm.parseTicket(at)));
    } else if ("serverKey" in ticket) {
      this.check(this.lend(ticket.serverKey, (at) => this.wasm.makeTicket(TRUSTS.indexOf("pinned"), at)));
    } else {
      this.check(this.wasm.makeTicket(TRUSTS.indexOf(ticket.trust), 0));
    }
  }

  /** Throws if the ticket names none. */
  gatewayOf(ticket: string): Gateway {
    this.check(this.lend(ticket, (at) => this.wasm.findGateway(at)));
    const gateway = this.foundGateway;
    this.foundGateway = undefined;
    if (!gateway) throw new Error("the ticket names no gateway, which a browser needs");
    return gateway;
  }

  send(channel: number, data: Uint8Array, tag: number, timeToLiveMs: number): SendResult {
    const result = this.lend(data, (at) => this.wasm.send(channel, at, data.length, tag, timeToLiveMs));
    return SEND_RESULTS[result] ?? this.fail(result);
  }

  close(reason: string): void {
    this.lend(reason, (at) => this.wasm.close(at));
  }

  quit(reason: string): void {
    this.lend(reason, (at) => this.wasm.quit(at));
  }

  abort(type: number): void {
    this.wasm.abort(type);
  }

  /** Returns the next event. Offers and redirects are answered here by the settings, since they cannot wait. */
  poll(): CoreEvent | undefined {
    for (let at = this.wasm.poll(); at !== 0; at = this.wasm.poll()) {
      const event = this.translate(this.numbers(at, EVENT_FIELDS));
      if (event) return event;
    }
    return undefined;
  }

  private translate(raw: RawEvent): CoreEvent | undefined {
    const { server, transfer: type, data, bytes } = raw;
    switch (named(EVENT_TYPES, raw.type)) {
      case "open":
        return { kind: "open", server };
      case "message": {
        const channel = named(this.settings.channels, raw.channel).name;
        const event = { channel, data: this.view(data, bytes).slice(), arrivalMs: raw.arrivalMs, server };
        return { kind: "message", event };
      }
      case "receipt":
        return { kind: "receipt", tag: raw.tag, receipt: named(RECEIPTS, raw.code) };
      case "offer":
        return this.answerOffer(raw);
      case "progress":
        return { kind: "progress", event: { type, bytes, totalBytes: raw.totalBytes } };
      case "completed": {
        const event = { type, data: this.view(data, bytes).slice() };
        this.endDownload(raw);
        return { kind: "download", event };
      }
      case "aborted":
        this.endDownload(raw);
        return { kind: "abort", event: { type, cause: ABORT_CAUSES[raw.code] ?? "other", text: this.text(raw) } };
      case "close":
        return { kind: "close", reason: this.reason(raw) };
      case "redirect":
        return this.answerRedirect(this.text(raw));
      case "switched":
        return { kind: "switch", server };
      case "stayed":
        return { kind: "stay", event: { reason: this.reason(raw) } };
      case "left":
        return { kind: "leave", event: { server, reason: this.reason(raw) } };
    }
  }

  private answerOffer({ server, transfer: type, totalBytes }: RawEvent): CoreEvent | undefined {
    const wanted = this.settings.downloads?.find((download) => download.type === type);
    if (!wanted) return undefined;
    if (totalBytes > wanted.maxBytes) {
      const text = `${totalBytes} bytes were offered, and maxBytes is ${wanted.maxBytes}`;
      return { kind: "abort", event: { type, cause: "too-large", text } };
    }
    const buffer = this.allocate(totalBytes);
    this.downloads.set(`${server} ${type}`, buffer);
    this.check(this.wasm.accept(buffer, totalBytes));
    return { kind: "progress", event: { type, bytes: 0, totalBytes } };
  }

  private endDownload({ server, transfer }: RawEvent): void {
    this.wasm.release(this.downloads.get(`${server} ${transfer}`) ?? 0);
    this.downloads.delete(`${server} ${transfer}`);
  }

  private answerRedirect(ticket: string): CoreEvent | undefined {
    const { followRedirects = true, joinPayload } = this.settings;
    try {
      if (!followRedirects) throw new Error("the client follows no redirects");
      const gateway = this.gatewayOf(ticket);
      const server = this.lend(joinPayload, (at) => this.wasm.follow(at, joinPayload.length));
      return server < 0 ? this.fail(-server) : { kind: "join", server, gateway };
    } catch (error) {
      if (!(error instanceof Error) || error instanceof WebAssembly.RuntimeError) throw error;
      this.lend(error.message, (at) => this.wasm.decline(at));
      return {
        kind: "stay",
        event: { reason: { cause: "closed", retry: "never", text: error.message, unconfirmed: false } },
      };
    }
  }

  private reason(raw: RawEvent): CloseReason {
    const cause = named(CLOSE_CAUSES, raw.code);
    return {
      cause,
      retry: named(RETRIES, this.wasm.retry(raw.code)),
      text: this.text(raw),
      unconfirmed: raw.unconfirmed !== 0,
      ...(cause === "kicked" && { kickCode: raw.tag }),
    };
  }

  clock(nowMs: number): { timeMs: number; errorMs: number } | undefined {
    const at = this.wasm.clock(nowMs);
    return at === 0 ? undefined : this.numbers(at, ["timeMs", "errorMs"]);
  }

  stats(): Stats {
    return this.numbers(this.wasm.stats(), STATS);
  }

  input(server: number, datagram: Uint8Array, arrivalMs: number): void {
    this.lend(datagram, (at) => this.wasm.input(server, at, datagram.length, arrivalMs));
  }

  advance(nowMs: number): void {
    this.wasm.advance(nowMs);
  }

  output(nowMs: number): void {
    this.wasm.output(nowMs);
  }

  /** Is infinite once no server needs anything more. */
  dueMs(): number {
    return this.wasm.dueMs();
  }

  limitCarrier(maxDatagramBytes: number, maxRepeats: number): void {
    const bytes = Math.max(NARROWEST_DATAGRAM_BYTES, Math.min(maxDatagramBytes, WIDEST_DATAGRAM_BYTES));
    this.wasm.limitCarrier(bytes, Math.min(maxRepeats, MOST_REPEATS));
  }

  moved(server: number): void {
    this.wasm.moved(server);
  }

  unreachable(server: number, why: string): void {
    this.lend(why, (at) => this.wasm.unreachable(server, at));
  }

  needsLink(server: number): boolean {
    return this.wasm.isNeeded(server) !== 0;
  }

  private check(result: Result): void {
    if (result !== 0) this.fail(result);
  }

  private fail(result: Result): never {
    throw new Error(this.cString(this.wasm.resultText(result)));
  }

  /** A view is void once the memory grows, so none is kept. */
  private view(at: Pointer, bytes?: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.wasm.memory.buffer, at >>> 0, bytes);
  }

  private numbers<Name extends string>(at: Pointer, names: readonly Name[]): Record<Name, number> {
    const values = new Float64Array(this.wasm.memory.buffer, at, names.length);
    return Object.fromEntries(names.map((name, index) => [name, values[index]])) as Record<Name, number>;
  }

  private text({ data, bytes }: RawEvent): string {
    return new TextDecoder().decode(this.view(data, bytes));
  }

  private cString(at: Pointer): string {
    return new TextDecoder().decode(this.view(at, this.view(at).indexOf(0)));
  }

  private allocate(bytes: number): Pointer {
    const at = this.wasm.allocate(Math.max(bytes, 1));
    if (at === 0) throw new Error(`out of memory for ${bytes} bytes`);
    return at;
  }

  private copyIn(data: string | Uint8Array): Pointer {
    const bytes = typeof data === "string" ? new TextEncoder().encode(`${data}\0`) : data;
    const at = this.allocate(bytes.length);
    this.view(at, bytes.length).set(bytes);
    return at;
  }

  private lend<T>(data: string | Uint8Array, call: (at: Pointer) => T): T {
    const at = this.copyIn(data);
    const result = call(at);
    this.wasm.release(at);
    return result;
  }
}

function named<T>(names: readonly T[], code: number): T {
  const name = names[code];
  if (name === undefined) throw new Error(`the module gave the unknown code ${code}`);
  return name;
}

function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
