/** Refuses what a caller without types could get wrong, and what would turn into another number in WebAssembly. */
import { CARRIERS, MODES } from "./types.js";
import type { Data, Gateway, Impairment, Options } from "./types.js";

export const DAY_MS = 24 * 60 * 60 * 1000;

export function checkOptions(options: Options): void {
  const { protocol, channels, ticket, gateway, carriers = CARRIERS, downloads = [] } = options;
  demand(typeof protocol === "string", "protocol must be a string");
  demand(Array.isArray(channels), "channels must be an array");
  for (const { name, mode, priority, timeToLiveMs } of options.channels) {
    demand(typeof name === "string", "each channel needs a name");
    demand(MODES.includes(mode), `the mode of channel ${name} must be one of ${MODES.join(", ")}`);
    checkInteger(`the priority of channel ${name}`, priority, 0, 7);
    checkInteger(`timeToLiveMs of channel ${name}`, timeToLiveMs, 0, DAY_MS);
  }
  demand(isTicket(ticket), 'ticket must be a string, { serverKey }, or { trust: "any-server" or "plaintext" }');
  if (gateway) checkGateway(gateway);
  demand(
    Array.isArray(carriers) &&
      carriers.length > 0 &&
      options.carriers?.every((name) => CARRIERS.includes(name)) !== false,
    `carriers must list some of ${CARRIERS.join(", ")}`,
  );
  for (const { type, maxBytes } of downloads) {
    demand(Number.isInteger(type) && maxBytes >= 0, "each download needs a type and maxBytes");
    checkInteger("a download's type", type, 0, 239);
  }
  checkInteger("maxMessageBytes", options.maxMessageBytes, 1, 8 << 20);
  for (const name of ["connectTimeoutMs", "idleTimeoutMs", "closeTimeoutMs"] as const) {
    checkInteger(name, options[name], 10, DAY_MS);
  }
}

function isTicket(ticket: unknown): boolean {
  const { serverKey, trust } = (ticket ?? {}) as Record<string, unknown>;
  return typeof ticket === "string" || typeof serverKey === "string" || trust === "any-server" || trust === "plaintext";
}

function checkGateway({ url, certificateHashes = [] }: Gateway): void {
  demand(/^https:\/\/[^/?#@\s]+\/[^?#\s]+$/.test(url), "a gateway's url must have the form https://HOST:PORT/NAME");
  demand(
    certificateHashes.every((hash) => /^[0-9a-f]{64}$/i.test(hash)),
    "a certificate's hash must be 64 hexadecimal digits",
  );
}

export function checkImpairment({ delayMs, jitterMs, loss = 0 }: Impairment): void {
  checkInteger("delayMs", delayMs, 0, 10_000);
  checkInteger("jitterMs", jitterMs, 0, 10_000);
  if (!(loss >= 0 && loss <= 1)) throw new RangeError(`loss is ${loss}, and must be from 0 to 1`);
}

export function checkInteger(name: string, value: number | undefined, least: number, most: number): void {
  if (value !== undefined && !(Number.isInteger(value) && value >= least && value <= most)) {
    throw new RangeError(`${name} is ${value}, and must be a whole number from ${least} to ${most}`);
  }
}

/** Returns a copy, so that the caller may use its buffer again at once. */
export function toBytes(data: Data): Uint8Array {
  if (typeof data === "string") return new TextEncoder().encode(data);
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
  demand(data instanceof ArrayBuffer, "data must be a string, an ArrayBuffer or a view of one");
  return new Uint8Array(data.slice(0));
}

function demand(condition: boolean, rule: string): void {
  if (!condition) throw new TypeError(rule);
}
