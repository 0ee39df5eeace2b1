const BRAND = Symbol.for('k0sway.error');

/**
 * `usage`: bad usage or a bad file; nothing was contacted.
 * `refused`: a safety rule said no; nothing was changed.
 */
export type ErrorKind = 'failed' | 'usage' | 'refused' | 'interrupted';

export interface ErrorOptions {
  /** Defaults to `failed`. */
  kind?: ErrorKind;
  /** The next thing to do. */
  hint?: string;
  host?: string;
  /** Plain data for programs; `--json` prints it. */
  details?: Record<string, unknown>;
  cause?: unknown;
}

/** What every k0sway library throws. `code` is stable, in kebab case. */
export class K0swayError extends Error {
  override readonly name: string = 'K0swayError';
  readonly code: string;
  readonly kind: ErrorKind;
  readonly hint: string | undefined;
  readonly host: string | undefined;
  readonly details: Record<string, unknown> | undefined;

  constructor(code: string, message: string, options: ErrorOptions = {}) {
    super(message, options.cause === undefined ? undefined : { cause: options.cause });
    this.code = code;
    this.kind = options.kind ?? 'failed';
    this.hint = options.hint;
    this.host = options.host;
    this.details = options.details;
    Object.defineProperty(this, BRAND, { value: true });
  }
}

/** Unlike `instanceof`, this holds across duplicate installs of the package. */
export function isK0swayError(error: unknown): error is K0swayError {
  return error instanceof Error && BRAND in error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
