/** The example game's client. Arena.java and Snapshots.java in examples/arena describe its messages. */
import { Connection } from "tickwire";
import type { CarrierName } from "tickwire";

export const MAP_WIDTH = 512;
export const TICK_MS = 1000 / 60;
const MAP_TRANSFER = 0;
const HISTORY_TICKS = 64;

const CHANNELS = [
  { name: "input", mode: "latest" },
  { name: "snapshot", mode: "latest" },
  { name: "chat", mode: "reliable" },
] as const;

/** The cell of each seat that has a player. */
export type World = ReadonlyMap<number, number>;

export class Game {
  readonly connection: Connection<(typeof CHANNELS)[number]["name"]>;
  /** A byte for each cell, which is 1 for a wall. */
  map: Uint8Array | undefined;
  /** The worlds of the last ticks, oldest first. */
  readonly worlds = new Map<number, World>();
  world: World = new Map();
  private sequence = 0;
  private moves = 0n;

  constructor(
    ticket: string,
    readonly seat: number,
    carriers: readonly CarrierName[],
    onChat: (line: string) => void,
  ) {
    this.connection = new Connection({
      protocol: "arena/1",
      channels: CHANNELS,
      ticket,
      carriers,
      downloads: [{ type: MAP_TRANSFER, maxBytes: MAP_WIDTH * MAP_WIDTH }],
    });
    this.connection.on("download", ({ data }) => (this.map = data));
    this.connection.on("abort", ({ cause }) => void this.connection.close(`no map: ${cause}`));
    this.connection.on("message", ({ channel, data }) => {
      if (channel === "snapshot") this.readSnapshot(new DataView(data.buffer));
      else onChat(new TextDecoder().decode(data));
    });
  }

  /** Sends the last eight moves, with a new one if a direction is given. So the next tick makes up for a loss. */
  tick(direction: number | undefined): void {
    if (!this.map) return;
    if (direction !== undefined) {
      this.sequence++;
      this.moves = BigInt.asUintN(64, (this.moves << 8n) | BigInt(direction));
    }
    const input = new DataView(new ArrayBuffer(12));
    input.setInt32(0, this.sequence, true);
    input.setBigUint64(4, this.moves, true);
    this.connection.send("input", input);
  }

  private readSnapshot(snapshot: DataView): void {
    const tick = snapshot.getInt32(0, true);
    const world = new Map(this.worlds.get(snapshot.getInt32(4, true)));
    for (let at = 8; at < snapshot.byteLength; at += 5) {
      const [seat, cell] = [snapshot.getUint8(at), snapshot.getInt32(at + 1, true)];
      if (cell < 0) world.delete(seat);
      else world.set(seat, cell);
    }
    this.world = world;
    this.worlds.set(tick, world);
    for (const old of this.worlds.keys()) {
      if (old <= tick - HISTORY_TICKS) this.worlds.delete(old);
    }
  }
}
