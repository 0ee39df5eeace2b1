import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** `-` and `/dev/stdin` are standard input, which may be a socket that cannot be opened by name. */
export function readText(path: string): string {
  return readFileSync(path === '-' || path === '/dev/stdin' ? 0 : path, 'utf8');
}

export function readJson<T>(path: string): T {
  return JSON.parse(readText(path)) as T;
}

export function writeAtomically(path: string, text: string, mode = 0o600): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.tmp`, text, { mode });
  renameSync(`${path}.tmp`, path);
}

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

export const toBase64 = (text: string): string => Buffer.from(text).toString('base64');
export const fromBase64 = (text = ''): string => Buffer.from(text, 'base64').toString();
