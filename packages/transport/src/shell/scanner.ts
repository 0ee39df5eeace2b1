/** Reads a stream in sections that end at markers, wherever the chunks happen to be cut. */
export class Scanner {
  readonly #chunks: AsyncIterator<Buffer>;
  #held: Buffer = Buffer.alloc(0);
  /** Whether the last section ended at its marker, rather than with the stream. */
  found = false;

  constructor(source: AsyncIterable<Buffer>) {
    this.#chunks = source[Symbol.asyncIterator]();
  }

  async *until(marker: string): AsyncGenerator<Buffer> {
    const needle = Buffer.from(marker);
    for (;;) {
      const at = this.#held.indexOf(needle);
      this.found = at >= 0;
      const length = this.found ? at : this.#held.length - partialMatch(this.#held, needle);
      const section = this.#held.subarray(0, length);
      this.#held = this.#held.subarray(this.found ? at + needle.length : length);
      if (section.length > 0) yield section;
      if (this.found) return;
      const next = await this.#chunks.next();
      if (next.done) break;
      this.#held = this.#held.length > 0 ? Buffer.concat([this.#held, next.value]) : next.value;
    }
    yield* this.rest();
  }

  /** Drops a section, and returns the text of its beginning. */
  async skip(marker: string): Promise<string> {
    let text = '';
    for await (const chunk of this.until(marker)) {
      if (text.length < 4096) text += chunk.toString('utf8', 0, 4096);
    }
    return text;
  }

  async *rest(): AsyncGenerator<Buffer> {
    const held = this.#held;
    this.#held = Buffer.alloc(0);
    if (held.length > 0) yield held;
    yield* { [Symbol.asyncIterator]: () => this.#chunks };
  }
}

/** How many of the last bytes could be the start of the needle. */
function partialMatch(data: Buffer, needle: Buffer): number {
  let length = Math.min(needle.length - 1, data.length);
  while (length > 0 && needle.compare(data, data.length - length, data.length, 0, length) !== 0) length -= 1;
  return length;
}
