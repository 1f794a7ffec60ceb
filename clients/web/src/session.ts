import { Backlog } from "./backlog.js";
import type { Dial } from "./carriers.js";
import { Core } from "./core.js";
import type { CoreEvent } from "./core.js";
import { DelayLine } from "./delay-line.js";
import { Link } from "./link.js";
import { MAX_BEHIND_BYTES, failure, weigh } from "./messages.js";
import type { Command, Notice, Settings } from "./messages.js";
import { CARRIERS } from "./types.js";
import type { Gateway, Impairment } from "./types.js";

const CLOCK_PERIOD_MS = 50;

export interface SessionHost {
  readonly dial: Dial;
  /** Asks for a call of {@link Session.turn}, once the datagrams that are waiting have been read. */
  wake(): void;
}

/** Runs the core in the worker: between the page's commands and notices, and a link to each server. */
export class Session {
  private readonly core: Core;
  private readonly backlogs: Backlog[];
  private readonly links = new Map<number, Link>();
  private readonly up = new DelayLine<[server: number, Uint8Array<ArrayBuffer>]>();
  private readonly down = new DelayLine<[server: number, Uint8Array]>();
  private impairment: Impairment = {};
  private notices: Notice[] = [];
  private state: "connecting" | "open" | "ended" = "connecting";
  private server = 0;
  private pendingClose: string | undefined;
  private failure: unknown;
  private unreadBytes = 0;
  private clockDueMs = Infinity;

  /** Throws with the cause if a setting is wrong. */
  constructor(
    module: WebAssembly.Module,
    private readonly settings: Settings,
    private readonly host: SessionHost,
  ) {
    this.backlogs = settings.channels.map(({ mode }) => new Backlog(mode, (notice) => this.notices.push(notice)));
    this.core = new Core(
      module,
      settings,
      {
        onDatagram: (server, datagram) => this.up.add([server, datagram], performance.now(), this.impairment),
        onSilence: (server) => this.links.get(server)?.onSilence(),
      },
      performance.now(),
    );
    const { gateway, ticket } = settings;
    if (gateway) this.addLink(0, gateway);
    else if (typeof ticket === "string") this.addLink(0, this.core.gatewayOf(ticket));
    else throw new Error("without a matchmaker's ticket, the option gateway is needed");
  }

  obey(command: Command): void {
    switch (command.kind) {
      case "send":
        this.backlogs[command.channel]?.add(command, performance.now());
        break;
      case "close":
        this.pendingClose = command.reason;
        break;
      case "quit":
        this.core.quit(command.reason);
        break;
      case "abort":
        this.core.abort(command.type);
        break;
      case "impair":
        this.impairment = command.impairment;
        break;
      case "read":
        this.unreadBytes -= command.bytes;
        break;
      case "stats":
        this.notices.push({ kind: "stats", stats: this.core.stats() });
        break;
      case "clock":
        if (!this.hasEnded) this.clockDueMs = 0;
        break;
    }
  }

  /** Does all that is due. Returns the news for the page, and when to turn again, which is infinite after the end. */
  turn(): { notices: Notice[]; dueMs: number } {
    const nowMs = performance.now();
    this.down.drain(nowMs, ([server, datagram], arrivalMs) => this.core.input(server, datagram, arrivalMs));
    this.core.advance(nowMs);
    this.pollEvents();
    this.offerBacklogs(nowMs);
    this.transmit(nowMs);
    // A send or an output can itself make a receipt.
    this.pollEvents();
    this.readClock(nowMs);
    const notices = this.notices;
    this.notices = [];
    return { notices, dueMs: Math.min(this.core.dueMs(), this.up.dueMs, this.down.dueMs, this.clockDueMs) };
  }

  get hasEnded(): boolean {
    return this.state === "ended";
  }

  closeLinks(): void {
    this.links.forEach((link) => link.close());
  }

  private addLink(server: number, gateway: Gateway): void {
    const link = new Link(gateway, this.settings.carriers ?? CARRIERS, this.host.dial, {
      onCarrier: () => {
        this.core.moved(server);
        if (server === this.server) this.tellCarrier();
        this.host.wake();
      },
      onDatagram: (datagram) => {
        this.down.add([server, datagram], performance.now(), this.impairment);
        this.host.wake();
      },
      onUnreachable: (why) => {
        this.core.advance(performance.now());
        this.core.unreachable(server, why);
        this.host.wake();
      },
    });
    this.links.set(server, link);
  }

  private tellCarrier(): void {
    const carrier = this.links.get(this.server)?.carrier?.name;
    if (carrier) this.notices.push({ kind: "carrier", event: { carrier } });
  }

  /** While the page is behind, events stay in the core, whose flow control then holds the server back. */
  private pollEvents(): void {
    for (let event; this.unreadBytes < MAX_BEHIND_BYTES && (event = this.core.poll());) this.onEvent(event);
  }

  private onEvent(event: CoreEvent): void {
    switch (event.kind) {
      case "open":
        this.state = "open";
        this.notices.push({ kind: "open", maxMessageBytes: this.core.stats().maxMessageBytes });
        this.links.get(event.server)?.allowUpgrade();
        break;
      case "join":
        this.addLink(event.server, event.gateway);
        break;
      case "switch":
        this.server = event.server;
        this.notices.push({
          kind: "redirect",
          server: event.server,
          maxMessageBytes: this.core.stats().maxMessageBytes,
          takenCounts: this.backlogs.map((backlog) => backlog.takenCount),
        });
        this.tellCarrier();
        this.links.get(event.server)?.allowUpgrade();
        break;
      case "close": {
        this.state = "ended";
        this.clockDueMs = Infinity;
        this.backlogs.forEach((backlog) => backlog.dropAll());
        const unconfirmed = event.reason.unconfirmed || this.backlogs.some((backlog) => backlog.isCutShort);
        const reason = this.failure ? failure(this.failure) : { ...event.reason, unconfirmed };
        this.notices.push({ kind: "stats", stats: this.core.stats() }, { kind: "close", reason });
        break;
      }
      case "message":
      case "download":
        this.unreadBytes += weigh(event.event.data);
        this.notices.push(event);
        break;
      case "receipt":
      case "progress":
      case "abort":
      case "leave":
      case "stay":
        this.notices.push(event);
    }
  }

  private offerBacklogs(nowMs: number): void {
    if (this.state === "open" && !this.failure) {
      try {
        this.backlogs.forEach((backlog) => backlog.offerTo(this.core, nowMs));
      } catch (error) {
        this.failure = error;
        this.core.quit(failure(error).text);
      }
    }
    if (this.pendingClose !== undefined && this.backlogs.every((backlog) => backlog.isEmpty)) {
      this.core.close(this.pendingClose);
      this.pendingClose = undefined;
    }
  }

  private transmit(nowMs: number): void {
    const carriers = [...this.links.values()].flatMap((link) => link.carrier ?? []);
    this.core.limitCarrier(
      Math.min(...carriers.map((carrier) => carrier.maxDatagramBytes())),
      Math.min(...carriers.map((carrier) => carrier.maxRepeats)),
    );
    this.core.output(nowMs);
    this.up.drain(performance.now(), ([server, datagram]) => this.links.get(server)?.carrier?.send(datagram));
    for (const [server, link] of this.links) {
      if (!this.core.needsLink(server)) {
        link.close();
        this.links.delete(server);
      }
    }
  }

  private readClock(nowMs: number): void {
    if (nowMs >= this.clockDueMs) {
      this.clockDueMs = nowMs + CLOCK_PERIOD_MS;
      const clock = this.core.clock(nowMs);
      if (clock) this.notices.push({ kind: "clock", offsetMs: clock.timeMs - nowMs, errorMs: clock.errorMs });
    }
  }
}
