/** The worker's entry. A page's timers slow to one a second in a hidden tab, and a worker's do not. */
import { dial } from "./carriers.js";
import { failure } from "./messages.js";
import type { Batch, Command, Notice, Settings } from "./messages.js";
import { Session } from "./session.js";

/** A browser discards what a carrier has yet to send when that is closed. */
const LAST_WORDS_MS = 250;

const alarm = new MessageChannel();
const early: Command[] = [];
let session: Session | undefined;
let isWaking = false;
let timer: ReturnType<typeof setTimeout> | undefined;

/** A message runs after those that are waiting, and a timer that it sets is not slowed to 4 ms as a nested one is. */
function wake(): void {
  if (!isWaking) {
    isWaking = true;
    alarm.port2.postMessage(null);
  }
}

function tell(notices: Notice[]): void {
  const transfer = notices.flatMap((notice) => (notice.kind === "download" ? [notice.event.data.buffer] : []));
  if (notices.length > 0) postMessage({ sentMs: performance.now(), notices } satisfies Batch, { transfer });
}

function turn(): void {
  if (!session) return;
  const { notices, dueMs } = session.turn();
  tell(notices);
  clearTimeout(timer);
  if (dueMs < Infinity) {
    timer = setTimeout(wake, Math.ceil(dueMs - performance.now()));
  } else if (session.hasEnded) {
    timer = setTimeout(stop, LAST_WORDS_MS);
  }
}

function stop(): void {
  session?.closeLinks();
  close();
}

function obey(commands: Command[]): void {
  if (!session) {
    early.push(...commands);
    return;
  }
  for (const command of commands) session.obey(command);
  turn();
}

async function start(settings: Settings): Promise<void> {
  const response = await fetch(new URL("./tickwire.wasm", import.meta.url));
  if (!response.ok) throw new Error(`cannot load ${response.url}: status ${response.status}`);
  // Streaming would need the server to know the module's media type.
  session = new Session(await WebAssembly.compile(await response.arrayBuffer()), settings, { dial, wake });
  obey(early.splice(0));
}

alarm.port1.onmessage = () => {
  isWaking = false;
  turn();
};

onmessage = ({ data }: MessageEvent<Settings | Command[]>) => {
  if (Array.isArray(data)) {
    obey(data);
  } else {
    start(data).catch((error: unknown) => {
      tell([{ kind: "close", reason: { ...failure(error), unconfirmed: false } }]);
      stop();
    });
  }
};
