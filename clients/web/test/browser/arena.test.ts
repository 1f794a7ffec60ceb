/** The example's page, used as a visitor would. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { PACKAGE, PATIENCE_MS, startBrowser, startTickwire } from "./rig.js";

const BOTS = 7;
const example = startTickwire("example", "web", "--port=0", `--bots=${BOTS}`, `--page=${PACKAGE}/target/arena`);
const gatewayPort = await example.find(/gateway is at https:\S+:(\d+)\//);
const url = await example.find(/open (http\S+)\n/);
const page = await (await startBrowser()).newPage();
const errors: unknown[] = [];
page.setDefaultTimeout(PATIENCE_MS);
page.on("pageerror", (error) => errors.push(error));

async function shows(selector: string, pattern: RegExp): Promise<void> {
  const matches = (selector: string, source: string) =>
    new RegExp(source).test(document.querySelector(selector)?.textContent ?? "");
  await page.waitForFunction(matches, { polling: 20 }, selector, pattern.source).catch(async (cause: unknown) => {
    const text = await page.evaluate(() => document.body.innerText);
    throw new Error(`${selector} never showed ${String(pattern)}:\n${text}`, { cause });
  });
}

/** Returns the time from the page's start until it had the map. */
async function joins(carrier: string): Promise<number> {
  await shows("#carrier", new RegExp(carrier));
  await page.waitForFunction(() => document.getElementById("notice")?.hidden, { polling: 20 });
  return page.evaluate(() => performance.now());
}

/** Finds the visitor's own player by its colour, to see what a visitor sees. */
function ownX(): Promise<number> {
  return page.$eval("canvas#arena", (canvas) => {
    const data = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    let [sum, count] = [0, 0];
    for (let at = 0; at < data.length; at += 4) {
      if (data[at] === 0x4f && data[at + 1] === 0xe3 && data[at + 3] === 0xff) {
        sum += (at / 4) % canvas.width;
        count++;
      }
    }
    return count > 0 ? sum / count : -1;
  });
}

async function waitFor(what: string, condition: () => Promise<boolean>): Promise<void> {
  const deadlineMs = Date.now() + PATIENCE_MS;
  while (!(await condition())) {
    assert.ok(Date.now() < deadlineMs, `${what} never happened`);
    await sleep(20);
  }
}

/** The row of the spawn is free for some way to each side, so this walks toward the middle and beyond. */
async function plays(line: string): Promise<void> {
  await shows("#players", new RegExp(`^${BOTS + 1}$`));
  await waitFor("the player's appearance", async () => (await ownX()) >= 0);
  const start = await ownX();
  const middle = await page.$eval("canvas#arena", ({ width }) => width / 2);
  const [key, sign] = start > middle ? (["a", -1] as const) : (["d", 1] as const);
  await page.keyboard.down(key);
  await waitFor("a move", async () => sign * ((await ownX()) - start) > 30);
  await page.keyboard.up(key);
  await page.type("#line", `${line}\n`);
  await shows("#lines", new RegExp(`guest-\\w+: ${line}`));
  assert.deepEqual(errors, []);
}

function slide(id: string, value: number): Promise<void> {
  return page.$eval(
    `input#${id}`,
    (slider, value) => {
      slider.valueAsNumber = value;
      slider.dispatchEvent(new Event("input"));
    },
    value,
  );
}

test("the page joins by ticket, downloads the map and plays beside the bots over WebTransport", async () => {
  await page.goto(url);
  await joins("Web");
  await page.select("#carriers", "webtransport");
  await joins("WebTransport");
  await plays("<i>by WebTransport");
});

test("the controls make the link worse and switch repair off", async () => {
  await slide("add-delay", 100);
  await slide("add-loss", 10);
  await shows("#rtt", /^\d{3,} ms/);
  await shows("#loss", /^[1-9]/);
  await page.click("#repair");
  await shows("#late", /^[1-9]\d+%/);
  await slide("add-delay", 0);
  await slide("add-loss", 0);
});

test("and it does so over WebSocket", async () => {
  await page.select("#carriers", "websocket");
  await joins("WebSocket");
  await plays("by WebSocket");
});

const skip = !process.env.IN_OWN_NETWORK && "it changes the firewall, so it needs the network namespace of .ci/web.sh";

test("where UDP is blocked, the page gets in by WebSocket", { skip }, async (context) => {
  await page.select("#carriers", "");
  await joins("WebTransport");
  const rules = `table inet blocked { chain in { type filter hook input priority 0; udp dport ${gatewayPort} drop; }; }`;
  execFileSync("nft", [rules]);
  const blockedMs = performance.now();
  await joins("WebSocket");
  context.diagnostic(`a game in play moved to WebSocket in ${Math.round(performance.now() - blockedMs)} ms`);
  await plays("moved");

  await page.goto(url);
  context.diagnostic(`a new page was playing after ${Math.round(await joins("WebSocket"))} ms`);
  await plays("without UDP");
});
