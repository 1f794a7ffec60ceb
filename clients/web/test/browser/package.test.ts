/** The package's API in a real browser, against a real gateway and servers. */
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import type { CloseReason, Options } from "tickwire";
import { PATIENCE_MS, openPackage, startBrowser, startJava } from "./rig.js";

const server = startJava(`${import.meta.dirname}/TestServer.java`);
const printed = (label: string) => server.find(new RegExp(`^${label} (.+)\n`, "m"));
const gateway = {
  url: `https://127.0.0.1:${await printed("gateway port")}/first`,
  certificateHashes: [await printed("gateway hash")],
};
const browser = await startBrowser();
const page = await openPackage(browser);

const base = {
  protocol: "test/1",
  channels: [
    { name: "command", mode: "reliable" },
    { name: "reliable", mode: "reliable" },
    { name: "unreliable", mode: "unreliable" },
    { name: "latest", mode: "latest" },
  ],
  ticket: await printed("first ticket"),
  connectTimeoutMs: PATIENCE_MS,
} satisfies Options;

function ending(options: Options, command = "", on = page): Promise<CloseReason> {
  return on.evaluate(
    (options, command) => {
      const connection = new Connection(options);
      connection.send("command", command);
      return connection.closed;
    },
    options,
    command,
  );
}

for (const carrier of ["webtransport", "websocket"] as const) {
  const options = { ...base, carriers: [carrier] };

  describe(`over ${carrier}`, { timeout: 4 * PATIENCE_MS }, () => {
    test("reliable messages of every size come back whole and in order through loss", async () => {
      const sizes = [0, 1, 100, 1000, 1170, 1200, 5000, 70_000, 3];
      const result = await page.evaluate(
        async (options, sizes) => {
          const connection = new Connection(options);
          const echoes: number[] = [];
          connection.impair({ delayMs: 5, jitterMs: 5, loss: 0.1 });
          connection.on("message", ({ data }) =>
            echoes.push(data.every((byte, at) => byte === at % 251) ? data.length : -1),
          );
          const message = (size: number) => Uint8Array.from({ length: size }, (_, at) => at % 251);
          const receipts = await Promise.all(
            sizes.map((size) => connection.sendWithReceipt("reliable", message(size))),
          );
          await until(() => echoes.length === sizes.length);
          const { cause } = await connection.close();
          const { bytesSent } = await connection.getStats();
          return { echoes, receipts, cause, carrier: connection.carrier, counted: bytesSent > 70_000 };
        },
        options,
        sizes,
      );
      const receipts = sizes.map(() => "delivered");
      assert.deepEqual(result, { echoes: sizes, receipts, cause: "closed", carrier, counted: true });
    });

    test("a download arrives whole, and one above its limit or aborted does not", async () => {
      const downloads = [1, 2, 3].map((type) => ({ type, maxBytes: type === 2 ? 10 : 8 << 20 }));
      const result = await page.evaluate(
        async (options) => {
          const connection = new Connection(options);
          const ends: string[] = [];
          connection.on("progress", ({ type }) => {
            if (type === 3) connection.abortDownload(3);
          });
          connection.on("abort", ({ type, cause }) => ends.push(`${type} ${cause}`));
          connection.on("download", ({ type, data }) =>
            ends.push(`${type} ${data.filter((byte, at) => byte === at % 251).length}`),
          );
          for (const command of ["download 4 10", "download 2 11", "download 1 2000000"])
            connection.send("command", command);
          await until(() => ends.length === 2);
          connection.impair({ delayMs: 200 });
          connection.send("command", "download 3 8000000");
          await until(() => ends.length === 3);
          await connection.quit();
          return ends.sort();
        },
        { ...options, downloads },
      );
      assert.deepEqual(result, ["1 2000000", "2 too-large", "3 cancelled"]);
    });

    test("each message around a redirect reaches one server, and the page is told which", async () => {
      const result = await page.evaluate(
        async (options, ticket) => {
          const connection = new Connection(options);
          const echoes = new Map<number, number[]>([
            [0, []],
            [1, []],
          ]);
          let [sent, forFirst, left] = [0, -1, ""];
          connection.on("message", ({ data, server }) =>
            echoes.get(server)?.push(Number(new TextDecoder().decode(data))),
          );
          connection.on("redirect", ({ forwarded }) => (forFirst = sent - (forwarded.reliable ?? NaN)));
          connection.on("leave", ({ reason }) => (left = reason.cause));
          await connection.ready;
          connection.impair({ delayMs: 10, loss: 0.05 });
          const send = () => connection.send("reliable", String(sent++));
          const ticks = setInterval(send, 2);
          connection.send("command", `redirect ${ticket}`);
          await until(() => left && sent > forFirst + 20);
          clearInterval(ticks);
          await until(() => [...echoes.values()].flat().length >= sent);
          await connection.close();
          return { sent, forFirst, left, first: echoes.get(0), second: echoes.get(1) };
        },
        options,
        await printed("second ticket"),
      );
      const all = Array.from({ length: result.sent }, (_, number) => number);
      assert.deepEqual(result.first, all.slice(0, result.forFirst));
      assert.deepEqual(result.second, all.slice(result.forFirst));
      assert.equal(result.left, "redirected");
    });

    test("the connection outlives its session at the gateway", async () => {
      const result = await page.evaluate(async (options) => {
        const connection = new Connection(options);
        let carrierCount = 0;
        connection.on("carrier", () => carrierCount++);
        connection.send("command", "drop-sessions");
        await until(() => carrierCount >= 2 || connection.state === "closed");
        return [await connection.sendWithReceipt("reliable", "still here"), (await connection.close()).cause];
      }, options);
      assert.deepEqual(result, ["delivered", "closed"]);
    });

    test("a server that the gateway does not know is unreachable", async () => {
      const { cause, text } = await ending({ ...options, ticket: await printed("first unknown") });
      assert.equal(cause, "unreachable");
      assert.match(text, new RegExp(`/unknown \\(${carrier}: `));
    });
  });
}

describe("over either carrier", { timeout: 4 * PATIENCE_MS }, () => {
  test("a full channel refuses sends until it is writable, and a close delivers all that it took", async () => {
    const result = await page.evaluate(async (options) => {
      const connection = new Connection(options);
      let [sent, echoed, refusals] = [0, 0, 0];
      connection.on("message", () => echoed++);
      const fill = () => {
        while (sent < 600 && connection.send("reliable", new Uint8Array(10_000))) sent++;
        if (sent < 600) refusals++;
        else void connection.close();
      };
      connection.on("writable", fill);
      fill();
      const { cause, unconfirmed } = await connection.closed;
      return { echoed, cause, unconfirmed, wasRefused: refusals > 0, late: connection.send("reliable", "") };
    }, base);
    assert.deepEqual(result, { echoed: 600, cause: "closed", unconfirmed: false, wasRefused: true, late: false });
  });

  test("receipts tell of messages that were replaced, expired or never sent", async () => {
    const receipts = await page.evaluate(async (options) => {
      const connection = new Connection(options);
      connection.impair({ loss: 1 });
      const replaced = connection.sendWithReceipt("latest", "old");
      connection.send("latest", "new");
      const expired = connection.sendWithReceipt("reliable", "soon stale", { timeToLiveMs: 50 });
      await connection.getStats();
      await new Promise((resolve) => setTimeout(resolve, 100));
      connection.impair({});
      const outcomes = [await replaced, await expired];
      await connection.close();
      return [...outcomes, await connection.sendWithReceipt("unreliable", "too late")];
    }, base);
    assert.deepEqual(receipts, ["not-sent", "expired", "not-sent"]);
  });

  test("the server's clock is right within its error", async () => {
    const { before, told, after } = await page.evaluate(async (options) => {
      const connection = new Connection(options);
      connection.impair({ delayMs: 20 });
      const clock = await connection.serverClock();
      const before = clock.now() - clock.errorMs;
      connection.send("command", "time");
      const data = await new Promise<Uint8Array>((resolve) => connection.on("message", ({ data }) => resolve(data)));
      const after = clock.now() + clock.errorMs;
      await connection.close();
      return { before, told: Number(new TextDecoder().decode(data)), after };
    }, base);
    assert.ok(Number.isFinite(after) && before <= told && told <= after, `${before} <= ${told} <= ${after}`);
  });

  test("the worker keeps talking to the server while the page hangs", async () => {
    const sentMeanwhile = await page.evaluate(async (options) => {
      const connection = new Connection(options);
      await connection.sendWithReceipt("reliable", "");
      await new Promise((resolve) => setTimeout(resolve, 300));
      const before = await connection.getStats();
      for (const endMs = performance.now() + 3500; performance.now() < endMs;);
      const after = await connection.getStats();
      await connection.close();
      return after.datagramsSent - before.datagramsSent;
    }, base);
    assert.ok(sentMeanwhile >= 2, `${sentMeanwhile} datagrams`);
  });

  test("the player stays if a redirect cannot be followed", async () => {
    const stay = async (options: Options, ticket: string) =>
      page.evaluate(
        async (options, ticket) => {
          const connection = new Connection(options);
          connection.send("command", `redirect ${ticket}`);
          const reason = await new Promise<CloseReason>((resolve) =>
            connection.on("stay", ({ reason }) => resolve(reason)),
          );
          const receipt = await connection.sendWithReceipt("reliable", "");
          await connection.close();
          return `${receipt} after ${reason.cause}: ${reason.text}`;
        },
        options,
        await printed(ticket),
      );
    assert.match(await stay(base, "second unknown"), /^delivered after unreachable/);
    assert.match(await stay(base, "second direct"), /^delivered after closed: the ticket names no gateway/);
    assert.match(
      await stay({ ...base, followRedirects: false }, "second ticket"),
      /^delivered .* follows no redirects/,
    );
  });

  test("each ending gives its cause", async () => {
    const kicked = { cause: "kicked", retry: "game-decides", text: "<b>bye", kickCode: 7 };
    assert.deepEqual({ ...(await ending(base, "kick 7 <b>bye")), unconfirmed: 0 }, { ...kicked, unconfirmed: 0 });
    const pinned = async (name: string) => ({ ...base, gateway, ticket: { serverKey: await printed(`${name} key`) } });
    const cases: [Options, RegExp][] = [
      [await pinned("first"), /^closed-by-peer: no such command/],
      [await pinned("second"), /^wrong-key/],
      [{ ...base, gateway, ticket: { trust: "any-server" } }, /^closed-by-peer/],
      [{ ...base, gateway, ticket: { trust: "plaintext" } }, /^incompatible/],
      [{ ...base, joinPayload: "é" }, /^refused: not with é/],
      [{ ...base, protocol: "test/2" }, /^incompatible/],
      [{ ...base, ticket: base.ticket.slice(0, -3) }, /^failed: the ticket or key is mistyped/],
      [{ ...base, ticket: await printed("first direct") }, /^failed: the ticket names no gateway/],
      [{ ...base, ticket: { trust: "any-server" } }, /^failed: .* the option gateway is needed/],
      [
        { ...base, carriers: ["webtransport"], gateway: { ...gateway, certificateHashes: ["00".repeat(32)] } },
        /^unreachable/,
      ],
    ];
    for (const [options, expected] of cases) {
      const { cause, text } = await ending(options);
      assert.match(`${cause}: ${text}`, expected);
    }
  });

  test("a quit reaches the server", async () => {
    await page.evaluate(async (options) => {
      const connection = new Connection(options);
      await connection.sendWithReceipt("reliable", "");
      await connection.quit("gone fishing");
    }, base);
    await server.find(/closed (.*gone fishing)/);
  });

  test("a file of the package that is missing is named", async () => {
    for (const file of ["worker.js", "tickwire.wasm"]) {
      const { cause, text } = await ending(base, "", await openPackage(browser, file));
      assert.equal(cause, "failed");
      assert.ok(text.includes(file), text);
    }
  });
});
