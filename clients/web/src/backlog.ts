import type { Core } from "./core.js";
import { PROGRESS_STEP_BYTES, weigh } from "./messages.js";
import type { Notice, Send } from "./messages.js";
import type { Mode, Receipt } from "./types.js";

/** One channel's sends that the core has not taken yet. The page cannot be refused in time, so they wait here. */
export class Backlog {
  /** How many sends have been dealt with. */
  takenCount = 0;
  /** A reliable message has been dropped because the connection was ending. */
  isCutShort = false;
  private waiting: { send: Send; deadlineMs: number }[] = [];
  private untoldBytes = 0;

  constructor(
    private readonly mode: Mode,
    private readonly tell: (notice: Notice) => void,
  ) {}

  get isEmpty(): boolean {
    return this.waiting.length === 0;
  }

  add(send: Send, nowMs: number): void {
    if (this.mode === "latest") this.dropAll();
    this.waiting.push({ send, deadlineMs: nowMs + (send.timeToLiveMs || Infinity) });
  }

  /** Hands over as many as the core has room for. */
  offerTo(core: Pick<Core, "send">, nowMs: number): void {
    for (let first; (first = this.waiting[0]); this.waiting.shift()) {
      const { send, deadlineMs } = first;
      const leftMs = send.timeToLiveMs && Math.min(send.timeToLiveMs, Math.ceil(deadlineMs - nowMs));
      const result = deadlineMs <= nowMs ? "expired" : core.send(send.channel, send.data, send.tag, leftMs);
      if (result === "back-pressured") break;
      if (result === "too-large") throw new Error(`a message of ${send.data.length} bytes is above the server's limit`);
      this.finish(send, result === "not-open" ? "not-sent" : result);
    }
  }

  dropAll(): void {
    this.waiting.forEach(({ send }) => this.finish(send, "not-sent"));
    this.waiting = [];
  }

  private finish({ channel, data, tag }: Send, outcome: Receipt | "queued"): void {
    this.takenCount++;
    this.isCutShort ||= outcome === "not-sent" && this.mode.startsWith("reliable");
    if (tag !== 0 && outcome !== "queued") this.tell({ kind: "receipt", tag, receipt: outcome });
    this.untoldBytes += weigh(data);
    if (this.untoldBytes >= PROGRESS_STEP_BYTES) {
      this.tell({ kind: "taken", channel, bytes: this.untoldBytes });
      this.untoldBytes = 0;
    }
  }
}
