/** Needs the built package. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { CLOSE_CAUSES, MODES, RECEIPTS, RETRIES } from "../src/types.js";

const read = (file: string) => readFileSync(new URL(`../${file}`, import.meta.url));

test("what a page loads is under 100 KB gzipped", (context) => {
  const files = ["index.js", "worker.js", "tickwire.wasm"];
  const bytes = files.reduce((sum, file) => sum + gzipSync(read(`dist/${file}`)).length, 0);
  context.diagnostic(`${bytes} bytes`);
  assert.ok(bytes < 100_000);
});

test("the names of codes are those of tickwire.h, in its order", () => {
  const header = String(read("../c/include/tickwire.h")).replace(/\/\*.*?\*\//gs, "");
  const lists = { cause: CLOSE_CAUSES, mode: MODES, receipt: RECEIPTS, retry: RETRIES };
  for (const [type, names] of Object.entries(lists)) {
    const body = new RegExp(`enum tickwire_${type} {(.*?)}`, "s").exec(header)?.[1] ?? "";
    const words = body.split(",").map((name) => name.trim().replace(/^TICKWIRE_(RETRY_)?/, ""));
    assert.deepEqual(
      names,
      words.map((word) => word.toLowerCase().replaceAll("_", "-")),
    );
  }
});

test("the lock file names no registry", () => {
  assert.doesNotMatch(String(read("package-lock.json")), /"resolved"/);
});
