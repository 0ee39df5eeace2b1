import { Transform } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { PatternIndex, type Span } from './pattern-index.js';
import { formsOf } from './secret-forms.js';
import { isSensitive, type MaybeSensitive, REDACTED, reveal } from './sensitive.js';

const FIELD_NAME = /^[a-z][a-zA-Z]*$/;

/** Hides known secrets, in their usual encodings, from text, data and streams. */
export class Redactor {
  readonly #known = new Set<string>();
  readonly #index = new PatternIndex();

  /** Values that turn up by chance, such as `no`, `root` or `8080`, are ignored. */
  add(secret: MaybeSensitive): void {
    const text = reveal(secret);
    if (this.#known.has(text)) return;
    this.#known.add(text);
    for (const form of formsOf(text)) this.#index.add(form);
  }

  text(text: string): string {
    return hide(text, this.#index.find(text));
  }

  /** Copies plain data with its strings redacted. Field names stay, so that programs can still read it. */
  value<T>(data: T): T {
    return this.#copy(data) as T;
  }

  /** For UTF-8 text. It holds back only what may be the start of a secret. */
  stream(): Transform {
    const decoder = new StringDecoder();
    let pending = '';
    return new Transform({
      transform: (chunk: Buffer, _encoding, done): void => {
        const text = pending + decoder.write(chunk);
        const { length, spans } = this.#index.findSettled(text);
        pending = text.slice(length);
        done(null, hide(text.slice(0, length), spans));
      },
      flush: (done): void => done(null, this.text(pending + decoder.end())),
    });
  }

  #copy(data: unknown): unknown {
    if (typeof data === 'string') return this.text(data);
    if (typeof data !== 'object' || data === null || data instanceof Date || isSensitive(data)) return data;
    if (Array.isArray(data)) return data.map((item) => this.#copy(item));
    return Object.fromEntries(
      Object.entries(data).map(([key, item]) => [
        FIELD_NAME.test(key) ? key : this.text(key),
        this.#copy(item),
      ]),
    );
  }
}

function hide(text: string, spans: readonly Span[]): string {
  let result = '';
  let position = 0;
  for (const { start, end } of spans) {
    result += text.slice(position, start) + REDACTED;
    position = end;
  }
  return result + text.slice(position);
}
