import { Connection } from "tickwire";
import type { CarrierName } from "tickwire";
import { ECHO } from "./echo.js";
import type { EchoChannel } from "./echo.js";

export const SAMPLE_COUNT = 600;

export interface Sample {
  readonly rttMs: number;
  readonly repaired: boolean;
}

/**
 * Times reliable messages. The game's own moves and snapshots are never resent, so they cannot show what repair does.
 * The echo server has a channel without it, which switches it off in both directions.
 */
export class Probe {
  readonly connection: Connection<EchoChannel>;
  /** Those of the last ten seconds. */
  readonly samples: Sample[] = [];

  constructor(ticket: string, carriers: readonly CarrierName[]) {
    this.connection = new Connection({ ...ECHO, ticket, carriers });
    this.connection.on("message", ({ channel, data }) => {
      const rttMs = performance.now() - new DataView(data.buffer).getFloat64(0);
      if (this.samples.push({ rttMs, repaired: channel !== "no-repeats" }) > SAMPLE_COUNT) this.samples.shift();
    });
  }

  tick(repair: boolean): void {
    if (this.connection.state === "open") {
      const message = new DataView(new ArrayBuffer(32));
      message.setFloat64(0, performance.now());
      this.connection.send(repair ? "reliable-ordered" : "no-repeats", message);
    }
  }
}
