/** The protocol of `tickwire serve`, as in tools' Echo.java. */
export const ECHO = {
  protocol: "tickwire-echo/1",
  channels: [
    { name: "reliable-ordered", mode: "reliable" },
    { name: "reliable-unordered", mode: "reliable-unordered" },
    { name: "unreliable", mode: "unreliable" },
    { name: "latest", mode: "latest" },
    { name: "sized-reliable-ordered", mode: "reliable" },
    { name: "sized-reliable-unordered", mode: "reliable-unordered" },
    { name: "sized-unreliable", mode: "unreliable" },
    { name: "sized-latest", mode: "latest" },
    { name: "no-repeats", mode: "reliable", repeats: false },
    { name: "bulk", mode: "reliable", priority: 0, repeats: false },
  ],
} as const;

export type EchoChannel = (typeof ECHO.channels)[number]["name"];

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? NaN;
}
