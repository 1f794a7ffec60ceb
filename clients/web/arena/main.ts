/** The page: it gets tickets from the matchmaker, and ties the controls and figures to the two connections. */
import type { CarrierName, CloseReason } from "tickwire";
import { drawChart } from "./chart.js";
import { percentile } from "./echo.js";
import { Game, TICK_MS } from "./game.js";
import { Probe } from "./probe.js";
import { Steering } from "./steering.js";
import { View } from "./view.js";

const CARRIER_TITLES: Record<CarrierName, string> = { webtransport: "WebTransport", websocket: "WebSocket" };
const CHAT_LINES = 2;
const FIGURES_PERIOD_MS = 125;
/** A message is late if it takes this much longer than the median. */
const LATE_MS = 3 * TICK_MS;

function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
}

const input = (id: string) => element(id, HTMLInputElement);
const show = (id: string, text: string) => (element(id, HTMLElement).textContent = text);
const reveal = (id: string, isShown: boolean) => (element(id, HTMLElement).hidden = !isShown);

const view = new View(element("arena", HTMLCanvasElement), element("map", HTMLCanvasElement));
const steering = new Steering(element("arena", HTMLCanvasElement));
const carrierChoice = element("carriers", HTMLSelectElement);
let current: { game: Game; probe: Probe } | undefined;
let joinCount = 0;

async function join(): Promise<void> {
  const thisJoin = ++joinCount;
  void current?.probe.connection.quit();
  const previous = current?.game.connection;
  show("carrier", "offline");
  showNotice("Connecting…");

  // The same name gets the same seat back after a reload.
  const player = sessionStorage.getItem("player") ?? `guest-${crypto.randomUUID().slice(0, 4)}`;
  sessionStorage.setItem("player", player);
  const response = await fetch(`tickets/${player}`, { method: "POST" });
  if (!response.ok) throw new Error(response.status === 503 ? "every seat is taken" : `status ${response.status}`);
  const tickets = (await response.json()) as { arena: string; seat: string; echo: string; health: string };
  if (thisJoin !== joinCount) return;

  const all = Object.keys(CARRIER_TITLES) as CarrierName[];
  const carriers = all.filter((name) => [name, ""].includes(carrierChoice.value));
  const game = new Game(tickets.arena, Number(tickets.seat), carriers, showChat);
  current = { game, probe: new Probe(tickets.echo, carriers) };
  impair();
  // A quit would give the seat up, so it waits until the new connection has taken over or failed.
  const leave = () => previous?.quit();
  void game.connection.ready.then(leave, leave);
  game.connection.on("carrier", ({ carrier }) => show("carrier", CARRIER_TITLES[carrier]));
  game.connection.on("progress", ({ bytes, totalBytes }) => {
    showNotice(`Downloading the map: ${Math.floor((100 * bytes) / totalBytes)}%`);
  });
  game.connection.on("download", () => reveal("notice", false));
  const reason = await game.connection.closed;
  if (thisJoin === joinCount) showEnding(reason, tickets.health);
}

function startJoin(): void {
  join().catch((error: unknown) => {
    showNotice(`Could not join: ${error instanceof Error ? error.message : String(error)}`);
    reveal("rejoin", true);
  });
}

function showNotice(text: string): void {
  show("notice-text", text);
  reveal("notice", true);
  reveal("certificate", false);
  reveal("rejoin", false);
}

function showEnding({ cause, text }: CloseReason, healthUrl: string): void {
  show("carrier", "offline");
  showNotice(`Disconnected (${cause}) ${text}`);
  element("certificate-link", HTMLAnchorElement).href = healthUrl;
  reveal("certificate", cause === "unreachable" && carrierChoice.value !== "webtransport");
  reveal("rejoin", true);
}

function showChat(line: string): void {
  const lines = element("lines", HTMLOListElement);
  lines.append(Object.assign(document.createElement("li"), { textContent: line }));
  if (lines.childElementCount > CHAT_LINES) lines.firstElementChild?.remove();
}

function impair(): void {
  const rttMs = input("add-delay").valueAsNumber;
  const jitterMs = input("add-jitter").valueAsNumber;
  const lossPercent = input("add-loss").valueAsNumber;
  show("added-delay", `+${rttMs} ms`);
  show("added-jitter", `${jitterMs} ms`);
  show("added-loss", `${lossPercent}%`);
  const impairment = { delayMs: rttMs / 2, jitterMs, loss: lossPercent / 100 };
  current?.game.connection.impair(impairment);
  current?.probe.connection.impair(impairment);
}

async function showFigures(): Promise<void> {
  if (!current) return;
  const { game, probe } = current;
  const { rttMs, loss } = await game.connection.getStats();
  showNumber("rtt", rttMs, rttMs < 10 ? 1 : 0, " ms");
  showNumber("loss", 100 * loss, 1, "%");
  showNumber("players", game.world.size, 0);
  drawChart(element("chart", HTMLCanvasElement), probe.samples);

  const times = probe.samples.filter(({ repaired }) => repaired === input("repair").checked).map(({ rttMs }) => rttMs);
  const medianMs = percentile(times, 0.5);
  showNumber("median", medianMs, 0, " ms");
  showNumber("p99", percentile(times, 0.99), 0, " ms");
  showNumber("late", (100 * times.filter((ms) => ms > medianMs + LATE_MS).length) / times.length, 0, "%");
}

function showNumber(id: string, value: number, digits: number, unit = ""): void {
  show(id, current?.game.connection.state === "open" && !Number.isNaN(value) ? value.toFixed(digits) + unit : "–");
}

let tickCount = 0;

/** The visitor moves on every other tick, since the game's full speed is too quick for a hand. */
function tick(): void {
  current?.game.tick(tickCount++ % 2 === 0 ? steering.next(view.player) : undefined);
  current?.probe.tick(input("repair").checked);
}

function draw(): void {
  requestAnimationFrame(draw);
  if (current) view.draw(current.game);
}

for (const id of ["add-delay", "add-jitter", "add-loss"]) input(id).addEventListener("input", impair);
carrierChoice.addEventListener("change", startJoin);
element("rejoin", HTMLButtonElement).addEventListener("click", startJoin);
element("chat", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  if (input("line").value) current?.game.connection.send("chat", input("line").value);
  input("line").value = "";
  input("line").blur();
});

impair();
startJoin();
setInterval(tick, Math.round(TICK_MS));
setInterval(() => void showFigures(), FIGURES_PERIOD_MS);
draw();
