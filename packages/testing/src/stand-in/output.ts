export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function log(level: 'info' | 'warning' | 'error', message: string): void {
  const time = new Date().toISOString().slice(0, 19).replace('T', ' ');
  process.stderr.write(`time="${time}" level=${level} msg=${JSON.stringify(message)}\n`);
}

export function messageOf(error: unknown): string {
  // A request that ran out of time, in Go's words.
  if (error instanceof Error && error.name === 'AbortError') return 'context deadline exceeded';
  return error instanceof Error ? error.message : String(error);
}
