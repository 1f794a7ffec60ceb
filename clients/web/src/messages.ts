/** What the page and its worker tell each other. */
import type { CloseReason, Events, Impairment, Options, Receipt, Stats } from "./types.js";

/**
 * A port queues without limit, so each side stops once the other is this far behind. The other tells of its progress
 * in steps of a quarter of that.
 */
export const MAX_BEHIND_BYTES = 1024 * 1024;
export const PROGRESS_STEP_BYTES = MAX_BEHIND_BYTES / 4;

/** What a message counts toward that limit, so that empty ones count too. */
export function weigh(data: Uint8Array): number {
  return data.length + 64;
}

export type Settings = Omit<Options, "joinPayload"> & { readonly joinPayload: Uint8Array };

export interface Send {
  readonly kind: "send";
  readonly channel: number;
  readonly data: Uint8Array;
  /** Comes back in the receipt, or is 0 for none. */
  readonly tag: number;
  /** Is 0 for none. */
  readonly timeToLiveMs: number;
}

export type Command =
  | Send
  | { readonly kind: "close" | "quit"; readonly reason: string }
  | { readonly kind: "abort"; readonly type: number }
  | { readonly kind: "impair"; readonly impairment: Impairment }
  | { readonly kind: "read"; readonly bytes: number }
  | { readonly kind: "stats" | "clock" };

/** Events that the page passes on as they are. */
type Plain = "progress" | "download" | "abort" | "carrier" | "leave" | "stay";

export type Notice =
  | { [Kind in Plain]: { readonly kind: Kind; readonly event: Events[Kind] } }[Plain]
  | { readonly kind: "message"; readonly event: Events["message"] }
  | { readonly kind: "open"; readonly maxMessageBytes: number }
  | { readonly kind: "taken"; readonly channel: number; readonly bytes: number }
  | { readonly kind: "receipt"; readonly tag: number; readonly receipt: Receipt }
  | {
      readonly kind: "redirect";
      readonly server: number;
      readonly maxMessageBytes: number;
      /** For each channel, how many sends have been dealt with since the start. */
      readonly takenCounts: readonly number[];
    }
  | { readonly kind: "clock"; readonly offsetMs: number; readonly errorMs: number }
  | { readonly kind: "stats"; readonly stats: Stats }
  | { readonly kind: "close"; readonly reason: CloseReason };

/** Its times are on the worker's clock, which showed `sentMs` as it left. */
export interface Batch {
  readonly sentMs: number;
  readonly notices: readonly Notice[];
}

export function failure(error: unknown): CloseReason {
  const text = error instanceof Error ? error.message : String(error);
  return { cause: "failed", retry: "never", text, unconfirmed: true };
}
