import type { EngineEvent } from '@k0sway/engine';
import { createLogUpdate } from 'log-update';
import type { Output } from '../output.js';
import { oneLine } from '../text.js';
import { Board } from './board.js';

const FRAME_MS = 100;
const TALLEST = 16;

/** Redraws the board at the foot of the terminal, however fast the events come. */
export class LiveDisplay {
  readonly #board = new Board();
  readonly #output: Output;
  readonly #draw: ReturnType<typeof createLogUpdate>;
  readonly #timer = setInterval(() => this.#frame(), FRAME_MS).unref();
  #hasNews = false;

  constructor(output: Output) {
    this.#output = output;
    // A hidden cursor would need a signal handler to bring it back.
    this.#draw = createLogUpdate(output.terminal.stderr, { showCursor: true });
    // With no step running it then stays away until the next event, and so off a question or an editor.
    output.beforeWrite = (): void => {
      this.#draw.clear();
      this.#hasNews = false;
    };
  }

  update(event: EngineEvent): void {
    this.#board.update(event, performance.now());
    this.#hasNews = true;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#draw.clear();
    this.#output.beforeWrite = undefined;
  }

  #frame(): void {
    if (!this.#hasNews && !this.#board.isBusy) return;
    const { columns, rows } = this.#output.terminal.stderr;
    const width = Math.max(2, (columns || 80) - 1);
    const height = Math.max(1, Math.min(TALLEST, (rows || 24) - 2));
    // Cut only after redaction: half a secret would not be recognised.
    const lines = this.#board
      .rows({ width, height }, performance.now())
      .map((row) => oneLine(this.#output.clean(row)));
    this.#draw(lines.map((line) => (line.length > width ? `${line.slice(0, width - 1)}…` : line)).join('\n'));
  }
}
