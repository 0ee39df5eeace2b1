export const REDACTED = '[redacted]';

// A registered symbol, so that a plugin's own copy of this package recognises our values.
const BRAND = Symbol.for('k0sway.sensitive');

/** A value that prints, serialises and inspects as `[redacted]`. */
export class Sensitive<T = string> {
  readonly #value: T;

  constructor(value: T) {
    this.#value = value;
    Object.defineProperty(this, BRAND, { value: true });
  }

  reveal(): T {
    return this.#value;
  }

  map<U>(transform: (value: T) => U): Sensitive<U> {
    return new Sensitive(transform(this.#value));
  }

  toString(): string {
    return REDACTED;
  }

  toJSON(): string {
    return REDACTED;
  }

  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return REDACTED;
  }
}

/** Text that may or may not be a secret. */
export type MaybeSensitive = string | Sensitive;

export function isSensitive(value: unknown): value is Sensitive<unknown> {
  return typeof value === 'object' && value !== null && BRAND in value;
}

export function reveal(text: MaybeSensitive): string {
  return typeof text === 'string' ? text : text.reveal();
}
