import { beginFrame } from "./canvas.js";
import { SAMPLE_COUNT } from "./probe.js";
import type { Sample } from "./probe.js";

const SCALES_MS = [20, 50, 100, 200, 400, 800, 1600, 3200];
const REPAIRED = "#4fe3c1";
const UNREPAIRED = "#ff9d5c";

/** Draws a bar for each message's round trip, with the newest on the right. */
export function drawChart(canvas: HTMLCanvasElement, samples: readonly Sample[]): void {
  const [context, width, height] = beginFrame(canvas);
  const longestMs = Math.max(...samples.map(({ rttMs }) => rttMs));
  const scaleMs = SCALES_MS.find((ms) => ms >= longestMs) ?? Math.ceil(longestMs);
  const step = width / SAMPLE_COUNT;
  const top = 20;
  samples.forEach(({ rttMs, repaired }, index) => {
    context.fillStyle = repaired ? REPAIRED : UNREPAIRED;
    context.fillRect(width - (samples.length - index) * step, height, 2 * step, (-rttMs / scaleMs) * (height - top));
  });

  context.font = "11px system-ui, sans-serif";
  context.fillStyle = "#93a1bd44";
  context.fillRect(0, top, width, 1);
  context.fillRect(0, (top + height) / 2, width, 1);
  context.textAlign = "left";
  context.fillStyle = "#93a1bd";
  context.fillText(`${scaleMs} ms`, 8, top - 6);
  context.textAlign = "right";
  context.fillStyle = REPAIRED;
  context.fillText("■ repair", width - 8, top - 6);
  context.fillStyle = UNREPAIRED;
  context.fillText("■ no repair", width - 72, top - 6);
}
