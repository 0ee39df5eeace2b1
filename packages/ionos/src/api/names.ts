/** The keys inside these belong to the user. */
const VERBATIM = ['labels', 'annotations'];

export function toApi(value: unknown): unknown {
  return mapEntries(value, (key, child) => [
    key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase()),
    VERBATIM.includes(key) ? child : toApi(child),
  ]);
}

/** The API may say "none" with a null or by leaving the key out. Here it is always left out. */
export function fromApi(value: unknown): unknown {
  return mapEntries(value, (key, child) =>
    child === null
      ? undefined
      : [key.replace(/[A-Z]+/g, '_$&').toLowerCase(), VERBATIM.includes(key) ? child : fromApi(child)],
  );
}

function mapEntries(
  value: unknown,
  change: (key: string, child: unknown) => [string, unknown] | undefined,
): unknown {
  if (Array.isArray(value)) return value.map((item) => mapEntries(item, change));
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, child]) => change(key, child));
  return Object.fromEntries(entries.filter((entry) => entry !== undefined));
}
