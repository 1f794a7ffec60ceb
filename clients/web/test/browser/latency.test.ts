/**
 * Times a game over WebTransport beside one over UDP, through two like links at once. It prints the times, and judges
 * only that every answer comes. LATENCY_SECONDS is how long it measures.
 */
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { test } from "node:test";
import { ECHO, percentile } from "../../arena/echo.js";
import { PATIENCE_MS, openPackage, startBrowser, startTickwire } from "./rig.js";

const SECONDS = Number(process.env.LATENCY_SECONDS ?? 10);
const WARMUP_SECONDS = 10;
const GAME = { rate: 60, upBytes: 100, downBytes: 1000 };

function listen(...args: string[]) {
  const program = startTickwire(...args, "--bind=127.0.0.1:0");
  return { program, address: program.find(/listening on (\S+)\n/) };
}

const badLinkTo = (address: string) =>
  listen("proxy", address, "--delay=50ms", "--loss=5%", `--seed=${Date.now()}`).address;

test(
  "a game at 100 ms and 5% loss gets every answer",
  { timeout: 3 * PATIENCE_MS + 1000 * SECONDS },
  async (context) => {
    const server = await listen("serve").address;
    const gateway = listen("gateway", `--server=echo=${server}`);
    const [forUdp, forQuic] = await Promise.all([badLinkTo(server), gateway.address.then(badLinkTo)]);
    const certificateHashes = [await gateway.program.find(/certificate hash (\w+)\n/)];
    const page = await openPackage(await startBrowser());

    const scratch = mkdtempSync(`${tmpdir()}/tickwire-`);
    context.after(() => rmSync(scratch, { recursive: true }));
    writeFileSync(
      `${scratch}/game.csv`,
      `name,mode,rate,up,down\ngame,reliable-ordered,${Object.values(GAME).join()}\n`,
    );
    const flags = [`--warmup=${WARMUP_SECONDS}s`, `--duration=${SECONDS}s`, `--json=${scratch}/udp.json`];
    const load = startTickwire("load", forUdp, "--quiet", `--profile=${scratch}/game.csv`, ...flags);

    const answers = await page.evaluate(
      async (options, { rate, upBytes, downBytes }, count) => {
        const connection = new Connection({ ...options, ticket: { trust: "any-server" }, carriers: ["webtransport"] });
        const answers: { number: number; bytes: number; rttMs: number }[] = [];
        connection.on("message", ({ data }) => {
          const answer = new DataView(data.buffer);
          answers.push({
            number: answer.getUint32(4),
            bytes: data.length,
            rttMs: performance.now() - answer.getFloat64(8),
          });
        });
        await connection.ready;
        for (let number = 0, startMs = performance.now(); number < count; number++) {
          // As in `load`, a message is timed from when it was due.
          const dueMs = startMs + (1000 * number) / rate;
          await new Promise((resolve) => setTimeout(resolve, Math.ceil(dueMs - performance.now())));
          const request = new DataView(new ArrayBuffer(upBytes));
          request.setUint32(0, downBytes << 8);
          request.setUint32(4, number);
          request.setFloat64(8, Math.min(dueMs, performance.now()));
          connection.send("sized-reliable-ordered", request);
        }
        await until(() => answers.length >= count || connection.state === "closed");
        await connection.quit();
        return answers;
      },
      { ...ECHO, gateway: { url: `https://${forQuic}/echo`, certificateHashes }, connectTimeoutMs: PATIENCE_MS },
      GAME,
      (WARMUP_SECONDS + SECONDS) * GAME.rate,
    );

    assert.equal(answers.length, (WARMUP_SECONDS + SECONDS) * GAME.rate);
    assert.ok(answers.every(({ number, bytes }, index) => number === index && bytes === GAME.downBytes));
    const rtts = answers.slice(WARMUP_SECONDS * GAME.rate).map(({ rttMs }) => rttMs);
    await load.succeeds();
    const udp = JSON.parse(readFileSync(`${scratch}/udp.json`, "utf8")) as { rttMicros: { p50: number; p99: number } };
    const report = (carrier: string, medianMs: number, p99Ms: number) =>
      context.diagnostic(`${carrier}: median ${medianMs.toFixed(1)} ms, p99 ${p99Ms.toFixed(1)} ms`);
    report("WebTransport", percentile(rtts, 0.5), percentile(rtts, 0.99));
    report("UDP", udp.rttMicros.p50 / 1000, udp.rttMicros.p99 / 1000);
    context.diagnostic(`load average: ${loadavg()[0]?.toFixed(1) ?? ""}`);
  },
);
