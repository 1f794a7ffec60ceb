import assert from "node:assert/strict";
import { test } from "node:test";
import type { TestContext } from "node:test";
import type { CarrierListener } from "../src/carriers.js";
import { Link } from "../src/link.js";
import { CARRIERS } from "../src/types.js";

/** A link in virtual time. Its carriers are numbered as they are dialled, and `told` takes what has happened. */
function rig({ mock }: TestContext) {
  mock.timers.enable({ apis: ["setTimeout", "Date"] });
  mock.method(performance, "now", () => Date.now());
  const log: string[] = [];
  const listeners: CarrierListener[] = [];
  const link = new Link(
    { url: "https://gateway.example/game" },
    CARRIERS,
    (name, _, listener) => {
      const number = listeners.push(listener) - 1;
      log.push(`dial ${name}`);
      return {
        name,
        maxRepeats: 1,
        maxDatagramBytes: () => 1200,
        send: () => undefined,
        close: () => log.push(`close ${number}`),
      };
    },
    {
      onCarrier: (name) => log.push(`use ${name}`),
      onDatagram: (datagram) => log.push(`got ${datagram.join()}`),
      onUnreachable: (why) => log.push(why),
    },
  );
  return {
    link,
    carrier: (number: number) => listeners[number] ?? assert.fail(`carrier ${number} was not dialled`),
    pass: (ms: number) => mock.timers.tick(ms),
    told: () => log.splice(0).join(", "),
  };
}

test("WebSocket is not dialled if WebTransport is ready within a second", (context) => {
  const { carrier, pass, told } = rig(context);
  pass(999);
  carrier(0).onReady();
  pass(10_000);
  assert.equal(told(), "dial webtransport, use webtransport");
});

test("WebSocket starts after a second, and is dropped if WebTransport still wins", (context) => {
  const { carrier, pass, told } = rig(context);
  pass(1000);
  carrier(0).onReady();
  carrier(1).onReady();
  assert.equal(told(), "dial webtransport, dial websocket, close 1, use webtransport");
});

test("a late WebTransport takes over after the handshake, and the old carrier is heard for a while", (context) => {
  const { link, carrier, pass, told } = rig(context);
  pass(1000);
  carrier(1).onReady();
  carrier(0).onReady();
  assert.equal(told(), "dial webtransport, dial websocket, use websocket");
  link.allowUpgrade();
  carrier(1).onDatagram(Uint8Array.of(1));
  pass(2000);
  carrier(1).onDatagram(Uint8Array.of(2));
  assert.equal(told(), "use webtransport, got 1, close 1");
});

test("a failure starts the next carrier at once, and the last one is reported with every cause", (context) => {
  const { carrier, pass, told } = rig(context);
  carrier(0).onEnd("no QUIC");
  carrier(1).onEnd("refused");
  const why = "https://gateway.example/game (webtransport: no QUIC; websocket: refused)";
  assert.equal(told(), `dial webtransport, close 0, dial websocket, close 1, ${why}`);
  pass(500);
  assert.equal(told(), "dial webtransport");
});

test("a carrier that ends is replaced, also while a dial of the last race hangs", (context) => {
  const { carrier, pass, told } = rig(context);
  pass(1000);
  carrier(1).onReady();
  told();
  carrier(1).onEnd("the gateway has restarted");
  pass(500);
  carrier(2).onReady();
  assert.equal(told(), "close 1, close 0, dial webtransport, use webtransport");
});

test("a server's silence starts a race only every few seconds", (context) => {
  const { link, carrier, pass, told } = rig(context);
  carrier(0).onReady();
  link.allowUpgrade();
  told();
  pass(2999);
  link.onSilence();
  assert.equal(told(), "");
  pass(1);
  link.onSilence();
  carrier(1).onReady();
  link.onSilence();
  assert.equal(told(), "dial webtransport, use webtransport");
});

test("a closed link dials no more", (context) => {
  const { link, carrier, pass, told } = rig(context);
  link.close();
  carrier(0).onEnd("closed");
  pass(10_000);
  assert.equal(told(), "dial webtransport, close 0");
});
