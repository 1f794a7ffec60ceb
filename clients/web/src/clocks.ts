import type { ServerClock } from "./types.js";

/** A reading that is further back than this is a step of a clock, and no part of a slew. */
const LONGEST_HOLD_MS = 50;

/** Carries times from the worker's clock and the server's over to the page's. */
export class Clocks implements ServerClock {
  errorMs = Infinity;
  /** The page's clock less the worker's, as the quickest message shows it. Their `timeOrigin`s drift apart in a sleep. */
  private workerLagMs = Infinity;
  private offsetMs = 0;
  private shownMs = -Infinity;

  onBatch(sentMs: number): void {
    this.workerLagMs = Math.min(this.workerLagMs, performance.now() - sentMs);
  }

  /** Takes the server's clock less the worker's. */
  onReading(offsetMs: number, errorMs: number): void {
    this.offsetMs = offsetMs;
    this.errorMs = errorMs;
  }

  fromWorker(timeMs: number): number {
    return timeMs + this.workerLagMs;
  }

  now(): number {
    const timeMs = performance.now() - this.workerLagMs + this.offsetMs;
    if (timeMs > this.shownMs || timeMs < this.shownMs - LONGEST_HOLD_MS) this.shownMs = timeMs;
    return this.shownMs;
  }
}
