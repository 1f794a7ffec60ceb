import assert from "node:assert/strict";
import { test } from "node:test";
import { Backlog } from "../src/backlog.js";
import type { SendResult } from "../src/core.js";
import type { Notice, Send } from "../src/messages.js";

function send(tag: number, timeToLiveMs = 0): Send {
  return { kind: "send", channel: 0, data: new Uint8Array(10), tag, timeToLiveMs };
}

const answering = (result: SendResult) => ({ send: () => result });

test("sends wait in order while the core is full, and the wait counts toward their time to live", () => {
  const notices: Notice[] = [];
  const backlog = new Backlog("reliable", (notice) => notices.push(notice));
  for (const waiting of [send(1, 100), send(2, 30), send(3)]) backlog.add(waiting, 1000);
  backlog.offerTo(answering("back-pressured"), 1010);
  const taken: number[][] = [];
  backlog.offerTo({ send: (_channel, _data, tag, lifeMs) => (taken.push([tag, lifeMs]), "queued") }, 1040);
  assert.equal(taken.join(" "), "1,60 3,0");
  assert.deepEqual(notices, [{ kind: "receipt", tag: 2, receipt: "expired" }]);
  assert.ok(backlog.isEmpty && !backlog.isCutShort);
});

test("a send that meets a close is remembered only if it was reliable", () => {
  for (const mode of ["reliable", "reliable-unordered", "unreliable", "latest"] as const) {
    const backlog = new Backlog(mode, () => undefined);
    backlog.add(send(0), 0);
    backlog.offerTo(answering("not-open"), 0);
    assert.equal(backlog.isCutShort, mode === "reliable" || mode === "reliable-unordered", mode);
  }
});

test("a send above the server's limit is an error, and those before it are dealt with only once", () => {
  const backlog = new Backlog("reliable", () => undefined);
  for (const waiting of [send(1), send(2)]) backlog.add(waiting, 0);
  const core = { send: (_channel: number, _data: Uint8Array, tag: number) => (tag === 1 ? "queued" : "too-large") };
  assert.throws(() => backlog.offerTo(core, 0), /10 bytes is above the server's limit/);
  backlog.dropAll();
  assert.equal(backlog.takenCount, 2);
});
