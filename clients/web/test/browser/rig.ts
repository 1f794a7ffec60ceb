/** Starts the programs and the browser that a test needs, and ends them after it. .ci/web.sh runs these tests. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import puppeteer from "puppeteer-core";
import type { Browser, Page } from "puppeteer-core";
import type * as tickwire from "tickwire";

export const PACKAGE = path.resolve(import.meta.dirname, "../..");
export const PATIENCE_MS = 60_000;
export const IS_FIREFOX = process.env.TICKWIRE_BROWSER?.includes("firefox") ?? false;

const JAVA = process.env.JAVA_HOME ? `${process.env.JAVA_HOME}/bin/java` : "java";
export const CLASS_PATH = process.env.TICKWIRE_JAR ?? path.join(PACKAGE, "../../tools/target/tickwire.jar");
const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

const cleanups: (() => unknown)[] = [];
after(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

export interface Program {
  /** Waits for the end, and throws unless it is a success. */
  succeeds(): Promise<void>;
  /** Waits for the output to match, and returns the first group. */
  find(pattern: RegExp): Promise<string>;
}

export function startJava(...args: string[]): Program {
  const child = spawn(JAVA, ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", CLASS_PATH, ...args]);
  let output = "";
  let hasEnded = false;
  const ended = once(child, "close").then(() => (hasEnded = true));
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += String(text)));
  cleanups.push(() => (child.kill("SIGKILL"), ended));
  return {
    async succeeds() {
      await ended;
      if (child.exitCode !== 0) throw new Error(`${args.join(" ")} failed:\n${output}`);
    },
    async find(pattern) {
      const deadlineMs = Date.now() + PATIENCE_MS;
      while (!pattern.test(output) && !hasEnded && Date.now() < deadlineMs) await sleep(50);
      const found = pattern.exec(output)?.[1];
      if (found === undefined) throw new Error(`${args.join(" ")} did not print ${String(pattern)}:\n${output}`);
      return found;
    },
  };
}

export function startTickwire(...args: string[]): Program {
  return startJava("io.tickwire.tools.Main", ...args);
}

/** It trusts the gateways' own certificates for WebSocket. WebTransport checks their hashes all the same. */
export async function startBrowser(): Promise<Browser> {
  const name = process.env.TICKWIRE_BROWSER ?? "chromium";
  const places = (process.env.PATH ?? "").split(path.delimiter).map((directory) => path.resolve(directory, name));
  const executablePath = places.find((place) => existsSync(place));
  if (!executablePath) throw new Error(`cannot find ${name} on the PATH`);
  const browser = await puppeteer.launch({
    executablePath,
    acceptInsecureCerts: true,
    timeout: PATIENCE_MS,
    defaultViewport: { width: 1280, height: 720 },
    ...(IS_FIREFOX ? { browser: "firefox" } : { args: CHROMIUM_FLAGS }),
  });
  cleanups.push(() => browser.close());
  return browser;
}

declare global {
  /** In the page of {@link openPackage}. */
  const Connection: typeof tickwire.Connection;
  function until(condition: () => unknown): Promise<void>;
}

// tsx wraps the functions that a test sends to the page in calls of __name.
const BLANK_PAGE = `<!doctype html><script type="module">
  import { Connection } from "./index.js";
  async function until(condition) {
    while (!(await condition())) await new Promise((resolve) => setTimeout(resolve, 10));
  }
  Object.assign(window, { Connection, until, __name: (named) => named });
</script>`;

/** Opens a blank page that has loaded the built package. */
export async function openPackage(browser: Browser, missingFile = ""): Promise<Page> {
  const server = createServer(({ url = "" }, response) => {
    const file = path.join(PACKAGE, "dist", path.basename(url));
    if (url === "/") response.writeHead(200, { "Content-Type": "text/html" }).end(BLANK_PAGE);
    else if (url === `/${missingFile}` || !existsSync(file)) response.writeHead(404).end();
    else response.writeHead(200, { "Content-Type": "text/javascript" }).end(readFileSync(file));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanups.push(() => server.close());
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  return page;
}
