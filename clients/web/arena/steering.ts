/** In the order of the game's directions. */
const KEYS = [
  ["ArrowUp", "KeyW"],
  ["ArrowRight", "KeyD"],
  ["ArrowDown", "KeyS"],
  ["ArrowLeft", "KeyA"],
];

export interface Point {
  readonly x: number;
  readonly y: number;
}

/** Turns held keys, or a pointer that is held down, into a direction for each move. */
export class Steering {
  private readonly held = new Set<number>();
  private pointer: Point | undefined;
  private turn = 0;

  constructor(canvas: HTMLCanvasElement) {
    const directionOf = (event: KeyboardEvent) => KEYS.findIndex((codes) => codes.includes(event.code));
    addEventListener("keydown", (event) => {
      const isTyping = event.target instanceof HTMLInputElement && event.target.type === "text";
      // A slider keeps the arrows while it has the focus.
      const isAdjusting = event.target !== document.body && event.code.startsWith("Arrow");
      if (directionOf(event) >= 0 && !isTyping && !isAdjusting && !event.ctrlKey && !event.metaKey) {
        this.held.add(directionOf(event));
        event.preventDefault();
      }
    });
    addEventListener("keyup", (event) => this.held.delete(directionOf(event)));
    addEventListener("blur", () => this.held.clear());
    const follow = ({ buttons, offsetX: x, offsetY: y }: PointerEvent) => {
      this.pointer = buttons === 1 ? { x, y } : undefined;
    };
    for (const type of ["pointerdown", "pointermove", "pointerup"] as const) canvas.addEventListener(type, follow);
    canvas.addEventListener("pointerleave", () => (this.pointer = undefined));
  }

  /** Takes where the player is drawn. Two directions take turns, which makes a diagonal. */
  next(player: Point): number | undefined {
    const directions = [...this.held];
    if (this.pointer) {
      const [dx, dy] = [this.pointer.x - player.x, this.pointer.y - player.y];
      const least = Math.max(12, Math.abs(dx) / 2, Math.abs(dy) / 2);
      if (Math.abs(dx) >= least) directions.push(dx > 0 ? 1 : 3);
      if (Math.abs(dy) >= least) directions.push(dy > 0 ? 2 : 0);
    }
    return directions[this.turn++ % Math.max(1, directions.length)];
  }
}
