import type { Impairment } from "./types.js";

/** One direction of a simulated bad link. It loses and delays datagrams, and keeps their order. */
export class DelayLine<Datagram> {
  private readonly waiting: { datagram: Datagram; dueMs: number }[] = [];

  constructor(private readonly random: () => number = Math.random) {}

  get dueMs(): number {
    return this.waiting[0]?.dueMs ?? Infinity;
  }

  add(datagram: Datagram, nowMs: number, { delayMs = 0, jitterMs = 0, loss = 0 }: Impairment): void {
    if (this.random() >= loss) {
      const dueMs = Math.max(nowMs + delayMs + jitterMs * this.random(), this.waiting.at(-1)?.dueMs ?? 0);
      this.waiting.push({ datagram, dueMs });
    }
  }

  /** Hands over each datagram that is due, with the time at which it became so. */
  drain(nowMs: number, take: (datagram: Datagram, dueMs: number) => void): void {
    const firstLater = this.waiting.findIndex(({ dueMs }) => dueMs > nowMs);
    for (const { datagram, dueMs } of this.waiting.splice(0, firstLater < 0 ? Infinity : firstLater)) {
      take(datagram, dueMs);
    }
  }
}
