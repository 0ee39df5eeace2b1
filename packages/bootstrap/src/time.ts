export const DAY_MS = 86_400_000;

/** In whole seconds, as Kubernetes writes a time. */
export function timestamp(ms = Date.now()): string {
  return new Date(ms).toISOString().replace(/\.\d+/, '');
}
