import { beginFrame } from "./canvas.js";
import { MAP_WIDTH } from "./game.js";
import type { Game } from "./game.js";
import type { Point } from "./steering.js";

/** The part of the map around its middle that is kept in sight, in cells, and the room for the chat below it. */
const SIGHT = { width: 106, height: 74, footerPx: 92 };
const GRID_CELLS = 4;
const OWN_COLOUR = "#4fe3c1";
const COLOURS = ["#ff7a90", "#ffc857", "#7aa7ff", "#c58bff", "#ff9d5c", "#a6e05a", "#ff8ad8", "#62d0ff"];

/** Draws the arena as the server last told of it. Nothing is predicted, so a worse link can be felt. */
export class View {
  /** Where the visitor's own player was last drawn. */
  player: Point = { x: 0, y: 0 };
  private origin: Point = { x: 0, y: 0 };
  private cellPx = 1;
  private drawnMap: { map: Uint8Array; size: string } | undefined;

  /** The map has a canvas of its own behind the players', since it changes only with the window. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly mapCanvas: HTMLCanvasElement,
  ) {}

  draw({ map, world, worlds, seat: ownSeat }: Game): void {
    const [context, width, height] = beginFrame(this.canvas);
    if (!map) return;
    const size = [width, height, devicePixelRatio].join();
    if (map !== this.drawnMap?.map || size !== this.drawnMap.size) {
      this.drawnMap = { map, size };
      this.drawMap(map);
    }
    const history = [...worlds.values()];
    for (const [seat, cell] of world) {
      const colour = seat === ownSeat ? OWN_COLOUR : (COLOURS[seat % COLOURS.length] ?? OWN_COLOUR);
      const trail = history.flatMap((past) => past.get(seat) ?? []);
      this.drawTrail(context, trail, colour);
      this.drawPlayer(context, this.centre(cell), colour, seat === ownSeat);
    }
  }

  private centre(cell: number): Point {
    return {
      x: this.origin.x + ((cell % MAP_WIDTH) + 0.5) * this.cellPx,
      y: this.origin.y + (Math.floor(cell / MAP_WIDTH) + 0.5) * this.cellPx,
    };
  }

  private drawMap(map: Uint8Array): void {
    const [context, width, height] = beginFrame(this.mapCanvas);
    const cellPx = Math.max(2, Math.min(width / SIGHT.width, (height - SIGHT.footerPx) / SIGHT.height));
    const half = ((MAP_WIDTH + 1) / 2) * cellPx;
    this.cellPx = cellPx;
    this.origin = { x: width / 2 - half, y: (height - SIGHT.footerPx) / 2 - half };
    const [walls, dots] = [new Path2D(), new Path2D()];
    for (let row = (MAP_WIDTH - SIGHT.height) / 2; row <= (MAP_WIDTH + SIGHT.height) / 2; row++) {
      for (let column = (MAP_WIDTH - SIGHT.width) / 2; column <= (MAP_WIDTH + SIGHT.width) / 2; column++) {
        const { x, y } = this.centre(row * MAP_WIDTH + column);
        if (map[row * MAP_WIDTH + column]) walls.rect(x - cellPx / 2, y - cellPx / 2, cellPx, cellPx);
        else if (row % GRID_CELLS === 0 && column % GRID_CELLS === 0) dots.rect(x - 1, y - 1, 2, 2);
      }
    }
    context.fillStyle = "#1a2338";
    context.fill(dots);
    context.fillStyle = "#2c3b5e";
    context.fill(walls);
  }

  private drawTrail(context: CanvasRenderingContext2D, cells: readonly number[], colour: string): void {
    const points = cells.map((cell) => this.centre(cell));
    context.strokeStyle = colour;
    context.lineWidth = this.cellPx * 0.45;
    points.forEach((to, index) => {
      const from = points[index - 1] ?? to;
      context.globalAlpha = (0.8 * index) / points.length;
      context.beginPath();
      context.moveTo(from.x, from.y);
      context.lineTo(to.x, to.y);
      context.stroke();
    });
    context.globalAlpha = 1;
  }

  private drawPlayer(context: CanvasRenderingContext2D, at: Point, colour: string, isOwn: boolean): void {
    const radius = this.cellPx * (isOwn ? 0.95 : 0.75);
    context.fillStyle = colour;
    for (const [scale, alpha] of [
      [2.2, 0.15],
      [1, 1],
    ] as const) {
      context.globalAlpha = alpha;
      context.beginPath();
      context.arc(at.x, at.y, radius * scale, 0, 2 * Math.PI);
      context.fill();
    }
    if (isOwn) {
      this.player = at;
      context.font = "600 13px system-ui, sans-serif";
      context.textAlign = "center";
      context.fillText("you", at.x, at.y - 2.2 * radius - 5);
    }
  }
}
