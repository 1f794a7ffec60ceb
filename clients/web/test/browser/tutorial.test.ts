/** The last step of docs/tutorial.md, built from the page's own listings. */
import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { CLASS_PATH, PACKAGE, PATIENCE_MS, startBrowser, startJava } from "./rig.js";

const ROOT = path.join(PACKAGE, "../..");
const project = mkdtempSync(path.join(tmpdir(), "coins-"));
after(() => {
  rmSync(project, { recursive: true });
});

await test("the tutorial's page collects a coin", async () => {
  const writer = `${ROOT}/tools/src/test/java/io/tickwire/tools/manual/Tutorial.java`;
  await startJava(writer, `${ROOT}/docs/tutorial.md`, project).succeeds();
  cpSync(`${PACKAGE}/dist`, `${project}/web`, { recursive: true });
  const classPath = ["-cp", `${project}:${path.resolve(CLASS_PATH)}`];
  process.chdir(project);
  const sources = readdirSync("src/main/java").map((name) => `src/main/java/${name}`);
  await startJava("com.sun.tools.javac.Main", ...classPath, "-d", ".", ...sources).succeeds();
  await startJava(...classPath, "Server").find(/(listening)/);
  const url = await startJava(...classPath, "Web").find(/open (http\S+)\n/);

  const page = await (await startBrowser()).newPage();
  const errors: unknown[] = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => errors.push(error));
  const shows = (text: string) =>
    page.waitForFunction((text) => document.querySelector("p")?.textContent === text, { polling: 20 }, text);
  await page.goto(url);
  await shows("score 0");
  for (let step = 0; step < 5; step++) await page.keyboard.press("ArrowRight");
  await shows("score 1");

  assert.deepEqual(errors, []);
});
