import assert from "node:assert/strict";
import { test } from "node:test";
import { checkOptions, toBytes } from "../src/checks.js";
import type { Options } from "../src/types.js";

const GOOD: Options = { protocol: "game/1", channels: [{ name: "chat", mode: "reliable" }], ticket: "tw1-ticket-" };

test("a wrong option is refused by its name", () => {
  checkOptions(GOOD);
  const cases: [object, RegExp][] = [
    [{ protocol: undefined }, /protocol must be a string/],
    [{ channels: { chat: "reliable" } }, /channels must be an array/],
    [{ channels: [{ name: "chat", mode: "ordered" }] }, /mode of channel chat must be one of reliable, /],
    [{ channels: [{ name: "chat", mode: "latest", priority: 1.5 }] }, /priority of channel chat is 1.5/],
    [{ ticket: undefined }, /ticket must be a string/],
    [{ ticket: { trust: "pinned" } }, /ticket must be a string/],
    [{ gateway: { url: "wss://gateway.example/game" } }, /https:\/\/HOST:PORT\/NAME/],
    [{ gateway: { url: "https://gateway.example/game", certificateHashes: ["ab"] } }, /64 hexadecimal digits/],
    [{ carriers: [] }, /carriers must list/],
    [{ carriers: ["udp"] }, /carriers must list/],
    [{ downloads: [{ type: 1 }] }, /needs a type and maxBytes/],
    [{ idleTimeoutMs: 2 ** 32 + 100 }, /idleTimeoutMs is 4294967396/],
    [{ maxMessageBytes: NaN }, /maxMessageBytes is NaN/],
  ];
  for (const [change, error] of cases) assert.throws(() => checkOptions({ ...GOOD, ...change }), error);
});

test("a message is a copy of just the bytes in view", () => {
  const buffer = Uint8Array.of(1, 2, 3, 4);
  const messages = [new DataView(buffer.buffer, 1, 2), buffer.buffer, "é"].map(toBytes);
  buffer.fill(0);
  assert.equal(messages.join(" "), "2,3 1,2,3,4 195,169");
});
