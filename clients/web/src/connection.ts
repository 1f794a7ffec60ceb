import { DAY_MS, checkImpairment, checkInteger, checkOptions, toBytes } from "./checks.js";
import { Clocks } from "./clocks.js";
import { MAX_BEHIND_BYTES, PROGRESS_STEP_BYTES, failure, weigh } from "./messages.js";
import type { Batch, Command, Notice, Settings } from "./messages.js";
import { STATS } from "./types.js";
import type {
  CarrierName,
  CloseReason,
  Data,
  Events,
  Impairment,
  Options,
  Receipt,
  SendOptions,
  ServerClock,
  Stats,
} from "./types.js";

const DEFAULT_MAX_MESSAGE_BYTES = 256 * 1024;

/** The connection ended before something that was awaited. */
export class ClosedError extends Error {
  override readonly name = "ClosedError";

  constructor(readonly reason: CloseReason) {
    super(reason.text ? `${reason.cause}: ${reason.text}` : reason.cause);
  }
}

interface Outgoing<Name> {
  readonly name: Name;
  readonly index: number;
  readonly timeToLiveMs: number;
  sentCount: number;
  waitingBytes: number;
  wasRefused: boolean;
}

/** A session with a game server, which runs in a worker of its own. `Name` is the names of its channels. */
export class Connection<Name extends string = string> {
  /** Is fulfilled once the server has let the player in, and else rejected with a {@link ClosedError}. */
  readonly ready: Promise<void>;
  /** Is fulfilled after the last event, however the connection ends. */
  readonly closed: Promise<CloseReason>;

  readonly #worker: Worker;
  readonly #channels: Outgoing<Name>[];
  readonly #events = new EventTarget();
  readonly #clocks = new Clocks();
  readonly #opening = deferred<undefined>();
  readonly #closing = deferred<CloseReason>();
  readonly #clockKnown = deferred<ServerClock>();
  readonly #receipts = new Map<number, (receipt: Receipt) => void>();
  readonly #statsRequests: ((stats: Stats) => void)[] = [];
  #commands: Command[] = [];
  #state: "connecting" | "open" | "closing" | "closed" = "connecting";
  #carrier: CarrierName | undefined;
  #maxMessageBytes: number;
  #stats = Object.fromEntries(STATS.map((name) => [name, 0])) as Stats;
  #lastTag = 0;
  #readBytes = 0;

  /** Starts to connect. Throws a `TypeError` or a `RangeError` for an option of the wrong form. */
  constructor(options: Options<Name>) {
    checkOptions(options);
    const settings: Settings = structuredClone({ ...options, joinPayload: toBytes(options.joinPayload ?? "") });
    this.ready = this.#opening.promise;
    this.closed = this.#closing.promise;
    this.#maxMessageBytes = options.maxMessageBytes ?? DEFAULT_MAX_MESSAGE_BYTES;
    this.#channels = options.channels.map(({ name, timeToLiveMs = 0 }, index) => {
      return { name, index, timeToLiveMs, sentCount: 0, waitingBytes: 0, wasRefused: false };
    });
    // Bundlers find the worker by exactly this form.
    this.#worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    this.#worker.onmessage = ({ data }: MessageEvent<Batch>) => {
      this.#clocks.onBatch(data.sentMs);
      for (const notice of data.notices) this.#onNotice(notice);
    };
    this.#worker.onerror = (event: Partial<ErrorEvent>) => {
      this.#worker.terminate();
      this.#onClose(failure(event.message ?? "cannot load the package's worker.js"));
    };
    this.#worker.postMessage(settings);
  }

  get state(): "connecting" | "open" | "closing" | "closed" {
    return this.#state;
  }

  /** The carrier in use, once there is one. */
  get carrier(): CarrierName | undefined {
    return this.#carrier;
  }

  /** The largest message that both ends take. Until the connection is open, it is this end's own limit. */
  get maxMessageBytes(): number {
    return this.#maxMessageBytes;
  }

  /** Adds a listener, and returns a function that removes it. */
  on<Type extends keyof Events>(type: Type, listener: (event: Events<Name>[Type]) => void): () => void {
    const call = (event: Event) => listener((event as CustomEvent<Events<Name>[Type]>).detail);
    this.#events.addEventListener(type, call);
    return () => this.#events.removeEventListener(type, call);
  }

  /**
   * Copies a message to a channel. Those of one task share datagrams, and those before the open wait for it.
   *
   * @returns false, with nothing sent, if the connection is closing or the channel is full until its `writable` event
   * @throws RangeError if the message is above {@link maxMessageBytes}
   */
  send(channel: Name, data: Data, options: SendOptions = {}): boolean {
    return this.#send(channel, data, options, 0);
  }

  /** Is like {@link send}, and tells what became of the message. */
  sendWithReceipt(channel: Name, data: Data, options: SendOptions = {}): Promise<Receipt> {
    const tag = ++this.#lastTag;
    if (!this.#send(channel, data, options, tag)) return Promise.resolve("not-sent");
    return new Promise((resolve) => this.#receipts.set(tag, resolve));
  }

  /** Aborts the running download of a type, if there is one. */
  abortDownload(type: number): void {
    checkInteger("a download's type", type, 0, 239);
    this.#command({ kind: "abort", type });
  }

  /** Is fulfilled a round trip after the open, with a clock that stays up to date. */
  serverClock(): Promise<ServerClock> {
    this.#command({ kind: "clock" });
    return this.#clockKnown.promise;
  }

  /** Gives the figures of the present server, and after the close the last ones. */
  getStats(): Promise<Stats> {
    if (this.#state === "closed") return Promise.resolve(this.#stats);
    this.#command({ kind: "stats" });
    return new Promise((resolve) => this.#statsRequests.push(resolve));
  }

  /** Makes the link worse, to try a game on a bad network. Each call replaces the one before. */
  impair(impairment: Impairment): void {
    checkImpairment(impairment);
    this.#command({ kind: "impair", impairment: { ...impairment } });
  }

  /** Delivers what both ends have queued, and then ends. The server sees the reason. */
  close(reason = ""): Promise<CloseReason> {
    return this.#end("close", reason);
  }

  /** Ends at once, with no resends, and tells the server. */
  quit(reason = ""): Promise<CloseReason> {
    return this.#end("quit", reason);
  }

  #end(kind: "close" | "quit", reason: string): Promise<CloseReason> {
    if (typeof reason !== "string") throw new TypeError("a reason must be a string");
    if (this.#state !== "closed") this.#state = "closing";
    this.#command({ kind, reason });
    return this.closed;
  }

  #send(name: Name, message: Data, options: SendOptions, tag: number): boolean {
    const channel = this.#channels.find((candidate) => candidate.name === name);
    if (!channel) throw new TypeError(`the protocol has no channel named ${name}`);
    checkInteger("timeToLiveMs", options.timeToLiveMs, 1, DAY_MS);
    const data = toBytes(message);
    if (data.length > this.#maxMessageBytes) {
      throw new RangeError(`a message of ${data.length} bytes is above the limit of ${this.#maxMessageBytes}`);
    }
    if (this.#state === "closing" || this.#state === "closed") return false;
    if (channel.waitingBytes >= MAX_BEHIND_BYTES) {
      channel.wasRefused = true;
      return false;
    }
    channel.sentCount++;
    channel.waitingBytes += weigh(data);
    const timeToLiveMs = options.timeToLiveMs ?? channel.timeToLiveMs;
    this.#command({ kind: "send", channel: channel.index, data, tag, timeToLiveMs });
    return true;
  }

  #command(command: Command): void {
    if (this.#state !== "closed" && this.#commands.push(command) === 1) {
      queueMicrotask(() => {
        this.#worker.postMessage(this.#commands);
        this.#commands = [];
      });
    }
  }

  #onNotice(notice: Notice): void {
    switch (notice.kind) {
      case "open":
        if (this.#state === "connecting") this.#state = "open";
        this.#maxMessageBytes = notice.maxMessageBytes;
        this.#opening.resolve(undefined);
        break;
      case "message":
        this.#onRead(notice.event.data);
        this.#emit("message", { ...notice.event, arrivalMs: this.#clocks.fromWorker(notice.event.arrivalMs) });
        break;
      case "download":
        this.#onRead(notice.event.data);
        this.#emit("download", notice.event);
        break;
      case "carrier":
        this.#carrier = notice.event.carrier;
        this.#emit("carrier", notice.event);
        break;
      case "progress":
      case "abort":
      case "leave":
      case "stay":
        this.#emit(notice.kind, notice.event);
        break;
      case "taken":
        this.#onTaken(notice.channel, notice.bytes);
        break;
      case "receipt":
        this.#receipts.get(notice.tag)?.(notice.receipt);
        this.#receipts.delete(notice.tag);
        break;
      case "redirect":
        this.#onRedirect(notice);
        break;
      case "clock":
        this.#clocks.onReading(notice.offsetMs, notice.errorMs);
        this.#clockKnown.resolve(this.#clocks);
        break;
      case "stats":
        this.#stats = notice.stats;
        this.#statsRequests.shift()?.(notice.stats);
        break;
      case "close":
        this.#onClose(notice.reason);
    }
  }

  #onRead(data: Uint8Array): void {
    this.#readBytes += weigh(data);
    if (this.#readBytes >= PROGRESS_STEP_BYTES) {
      this.#command({ kind: "read", bytes: this.#readBytes });
      this.#readBytes = 0;
    }
  }

  #onTaken(index: number, bytes: number): void {
    const channel = this.#channels[index];
    if (!channel) return;
    channel.waitingBytes -= bytes;
    if (channel.wasRefused && channel.waitingBytes < MAX_BEHIND_BYTES && this.#state === "open") {
      channel.wasRefused = false;
      this.#emit("writable", { channel: channel.name });
    }
  }

  #onRedirect({ server, maxMessageBytes, takenCounts }: Extract<Notice, { kind: "redirect" }>): void {
    this.#maxMessageBytes = maxMessageBytes;
    this.#clocks.errorMs = Infinity;
    const counts = this.#channels.map(({ name, index, sentCount }) => [name, sentCount - (takenCounts[index] ?? 0)]);
    this.#emit("redirect", { server, forwarded: Object.fromEntries(counts) as Record<Name, number> });
  }

  #onClose(reason: CloseReason): void {
    if (this.#state === "closed") return;
    this.#state = "closed";
    this.#receipts.forEach((resolve) => resolve(reason.cause === "failed" ? "not-confirmed" : "not-sent"));
    this.#receipts.clear();
    this.#statsRequests.splice(0).forEach((resolve) => resolve(this.#stats));
    this.#opening.reject(new ClosedError(reason));
    this.#clockKnown.reject(new ClosedError(reason));
    this.#closing.resolve(reason);
  }

  /** An EventTarget reports a listener's exception and goes on, so one cannot cost the events behind it. */
  #emit<Type extends keyof Events>(type: Type, detail: Events[Type]): void {
    this.#events.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

/** A rejection that nobody awaits is not reported, since `closed` tells the same. */
function deferred<T>(): { promise: Promise<T>; resolve(value: T): void; reject(error: Error): void } {
  let resolve!: (value: T) => void;
  let reject!: (error: Error) => void;
  const promise = new Promise<T>((...settle) => ([resolve, reject] = settle));
  promise.catch(() => undefined);
  return { promise, resolve, reject };
}
