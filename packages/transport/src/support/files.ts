import { readFileSync } from 'node:fs';
import { messageOf } from '@k0sway/secrets';
import { transportError } from '../errors.js';

export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw transportError('invalid-connection', `Cannot read ${path}: ${messageOf(cause)}`, { cause });
  }
}

export function expandHome(path: string, home: string): string {
  return path.startsWith('~/') ? home + path.slice(1) : path;
}
