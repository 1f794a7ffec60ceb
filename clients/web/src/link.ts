import type { Carrier, Dial } from "./carriers.js";
import type { CarrierName, Gateway } from "./types.js";

/** Chromium takes 4 s to give up on WebTransport where UDP is blocked, so the next carrier does not wait for that. */
const HEAD_START_MS = 1000;
const REDIAL_MS = 500;
/** The server answers on the old carrier until it has validated the new one. */
const LINGER_MS = 2000;
/** A server that has stopped is silent on every carrier, and the gateway limits how often one address may dial. */
const LEAST_RACE_GAP_MS = 3000;

export interface LinkListener {
  /** Datagrams now leave on this carrier, so the server sees them come from another address. */
  onCarrier(name: CarrierName): void;
  onDatagram(datagram: Uint8Array): void;
  /** Every carrier has failed, and the link will try again. */
  onUnreachable(why: string): void;
}

/**
 * Keeps a carrier to the gateway. Carriers race in order of preference, each with a head start on the next. The first
 * that is ready is used, and those before it race on and take over if they get through. A carrier that ends starts a
 * new race.
 */
export class Link {
  private current: Carrier | undefined;
  private racedMs = 0;
  private mayUpgrade = false;
  private upgrade: Carrier | undefined;
  private readonly racing = new Set<Carrier>();
  private readonly lingering = new Map<Carrier, ReturnType<typeof setTimeout>>();
  private untried: CarrierName[] = [];
  private failures: string[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly gateway: Gateway,
    private readonly preference: readonly CarrierName[],
    private readonly dial: Dial,
    private readonly listener: LinkListener,
  ) {
    this.race();
  }

  get carrier(): Carrier | undefined {
    return this.current;
  }

  /** Call this once the handshake is over. A move would restart it, and the ticket may be spent by then. */
  allowUpgrade(): void {
    this.mayUpgrade = true;
    if (this.upgrade) this.use(this.upgrade);
  }

  /** Takes the news that the server has stopped answering. The present carrier is used until another is ready. */
  onSilence(): void {
    if (this.current && this.racing.size === 0 && performance.now() - this.racedMs >= LEAST_RACE_GAP_MS) {
      this.race();
    }
  }

  close(): void {
    clearTimeout(this.timer);
    for (const carrier of [this.current, ...this.racing, ...this.lingering.keys()]) {
      if (carrier) this.drop(carrier);
    }
  }

  private race(): void {
    this.racedMs = performance.now();
    this.untried = [...this.preference];
    this.failures = [];
    this.dialNext();
  }

  private dialNext(): void {
    clearTimeout(this.timer);
    const name = this.untried.shift();
    if (!name) return;
    const carrier = this.dial(name, this.gateway, {
      onReady: () => this.onReady(carrier),
      onDatagram: (datagram) => {
        if (carrier === this.current || this.lingering.has(carrier)) this.listener.onDatagram(datagram);
      },
      onEnd: (why) => this.onEnd(carrier, why),
    });
    this.racing.add(carrier);
    this.timer = setTimeout(() => this.dialNext(), HEAD_START_MS);
  }

  private onReady(carrier: Carrier): void {
    if (!this.racing.has(carrier)) return;
    clearTimeout(this.timer);
    this.untried = [];
    const inOrder = [...this.racing];
    inOrder.slice(inOrder.indexOf(carrier) + 1).forEach((worse) => this.drop(worse));
    if (this.current && !this.mayUpgrade) {
      this.upgrade = carrier;
    } else {
      this.use(carrier);
    }
  }

  private use(carrier: Carrier): void {
    const old = this.current;
    if (old) {
      const timer = setTimeout(() => this.drop(old), LINGER_MS);
      this.lingering.set(old, timer);
    }
    this.racing.delete(carrier);
    this.upgrade = undefined;
    this.current = carrier;
    this.listener.onCarrier(carrier.name);
  }

  private onEnd(carrier: Carrier, why: string): void {
    if (carrier === this.current) {
      this.drop(carrier);
      this.replaceCurrent();
    } else if (this.racing.has(carrier)) {
      this.drop(carrier);
      this.failures.push(`${carrier.name}: ${why}`);
      this.continueRace();
    }
  }

  private replaceCurrent(): void {
    if (this.upgrade) {
      this.use(this.upgrade);
    } else {
      // A dial that is left from the last race has had its chance, and would hold up the new one.
      this.racing.forEach((carrier) => this.drop(carrier));
      this.raceAgain();
    }
  }

  private continueRace(): void {
    if (this.untried.length > 0) {
      this.dialNext();
    } else if (this.racing.size === 0 && !this.current) {
      this.raceAgain();
      this.listener.onUnreachable(`${this.gateway.url} (${this.failures.join("; ")})`);
    }
  }

  /** The wait is random, so that the players of a gateway that has stopped do not all return at once. */
  private raceAgain(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.race(), REDIAL_MS * Math.random());
  }

  private drop(carrier: Carrier): void {
    if (this.current === carrier) this.current = undefined;
    if (this.upgrade === carrier) this.upgrade = undefined;
    this.racing.delete(carrier);
    clearTimeout(this.lingering.get(carrier));
    this.lingering.delete(carrier);
    carrier.close();
  }
}
