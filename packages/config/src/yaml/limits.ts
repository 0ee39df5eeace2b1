/** What one YAML file may hold. */
export const LIMITS = {
  bytes: 8 * 1024 * 1024,
  depth: 100,
  /** Values that aliases stand for, counted at each use. Their text counts against `bytes`. */
  aliasedValues: 200_000,
} as const;

export const TOO_LARGE = `this is larger than the limit of ${LIMITS.bytes / 1024 / 1024} MiB`;
export const TOO_DEEP = `this is nested deeper than the limit of ${LIMITS.depth} levels`;
