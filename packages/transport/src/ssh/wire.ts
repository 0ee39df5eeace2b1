/** Reads SSH's binary fields in order (RFC 4251, section 5). Past the end they are empty. */
export class WireReader {
  readonly #data: Buffer;
  #offset: number;

  constructor(data: Buffer, offset = 0) {
    this.#data = data;
    this.#offset = offset;
  }

  get atEnd(): boolean {
    return this.#offset >= this.#data.length;
  }

  uint32(): number {
    const bytes = this.#take(4);
    return bytes.length === 4 ? bytes.readUInt32BE() : 0;
  }

  string(): Buffer {
    return this.#take(this.uint32());
  }

  #take(length: number): Buffer {
    const start = this.#offset;
    this.#offset += length;
    return this.#data.subarray(start, this.#offset);
  }
}
