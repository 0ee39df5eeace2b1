import { Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { styleText } from 'node:util';
import { printable, Redactor } from '@k0sway/secrets';
import { type Block, isTable, layOut, type Line, mapText, oneLine, spansOf, textOf, toned } from './text.js';

export type Screen = NodeJS.WritableStream & { isTTY?: boolean; columns?: number; rows?: number };

export interface Terminal {
  stdin: NodeJS.ReadableStream & { isTTY?: boolean };
  stdout: Screen;
  stderr: Screen;
  env: NodeJS.ProcessEnv;
}

/** The one way out of a command. Results go to standard output; all else goes to standard error. */
export class Output {
  readonly redactor = new Redactor();
  readonly terminal: Terminal;
  readonly isJson: boolean;
  isDebug = false;
  /** Set by a live display, which has to clear itself before anything else is written. */
  beforeWrite: (() => void) | undefined;

  constructor(terminal: Terminal, isJson: boolean) {
    this.terminal = terminal;
    this.isJson = isJson;
  }

  /** The result, for people. Silent under `--json`. */
  print(blocks: string | readonly Block[]): void {
    if (!this.isJson) this.#write(this.terminal.stdout, blocks);
  }

  /** Progress and remarks. */
  note(blocks: string | readonly Block[]): void {
    this.#write(this.terminal.stderr, blocks);
  }

  warn(message: string): void {
    this.note([[toned('yellow', 'Warning: '), message]]);
  }

  debug(message: string): void {
    if (this.isDebug) this.note([toned('dim', `debug: ${message}`)]);
  }

  json(document: unknown): void {
    this.beforeWrite?.();
    this.terminal.stdout.write(`${printable(JSON.stringify(this.redactor.value(document), null, 2))}\n`);
  }

  /** Writes unredacted data to standard output. Only for what the user asked for with `--out -`. */
  reveal(text: string): void {
    this.beforeWrite?.();
    const { stdout } = this.terminal;
    stdout.write(stdout.isTTY ? printable(text) : text);
  }

  /** As `reveal`, for a stream. Bytes pass as they are, unless they go to a terminal. */
  revealing(): Writable {
    const { stdout } = this.terminal;
    const decoder = new StringDecoder();
    return new Writable({
      write: (chunk: Buffer, _encoding, done): void => {
        this.beforeWrite?.();
        stdout.write(stdout.isTTY ? printable(decoder.write(chunk)) : chunk, () => done());
      },
    });
  }

  clean(text: string): string {
    return printable(this.redactor.text(text));
  }

  /** Colours a line that is already clean, where the screen and `NO_COLOR` allow. */
  paint(line: Line, screen: Screen): string {
    const { NO_COLOR, TERM } = this.terminal.env;
    const colours = screen.isTTY && !NO_COLOR && TERM !== 'dumb';
    return spansOf(line)
      .map((span) =>
        colours && typeof span !== 'string'
          ? styleText(span.tone, span.text, { validateStream: false })
          : textOf(span),
      )
      .join('');
  }

  #write(screen: Screen, blocks: string | readonly Block[]): void {
    this.beforeWrite?.();
    const lines = (typeof blocks === 'string' ? [blocks] : blocks).flatMap((block) =>
      this.#cleanLines(block, (screen.isTTY && screen.columns) || Infinity),
    );
    screen.write(lines.map((line) => `${this.paint(line, screen)}\n`).join(''));
  }

  #cleanLines(block: Block, width: number): Line[] {
    if (!isTable(block)) return [spansOf(block).map((span) => mapText(span, (text) => this.clean(text)))];
    const rows = block.rows.map((row) =>
      row.map((cell) => mapText(cell, (text) => oneLine(this.clean(text)))),
    );
    return layOut({ head: block.head, rows }, width);
  }
}
