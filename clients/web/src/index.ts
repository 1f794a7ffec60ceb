/** A Tickwire client for browsers. docs/web.md is its manual. */
export { ClosedError, Connection } from "./connection.js";
export type {
  AbortCause,
  CarrierName,
  Channel,
  CloseCause,
  CloseReason,
  Data,
  Events,
  Gateway,
  Impairment,
  Mode,
  Options,
  Receipt,
  SendOptions,
  ServerClock,
  Stats,
} from "./types.js";
