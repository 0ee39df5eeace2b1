import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { K0swayError } from '@k0sway/secrets';
import { run } from './programs.js';

const DEFAULT_STAND_IN_VERSION = 'v1.34.3+k0s.0';

export type K0sChoice =
  | { kind: 'stand-in'; version: string }
  | { kind: 'release'; version: string }
  | { kind: 'path'; version: string; path: string };

/** Reads `stand-in[@VERSION]`, `VERSION` or `PATH`. */
export async function chooseK0s(text = 'stand-in'): Promise<K0sChoice> {
  if (text === 'stand-in') return { kind: 'stand-in', version: DEFAULT_STAND_IN_VERSION };
  if (text.startsWith('stand-in@')) {
    return { kind: 'stand-in', version: requireVersion(text.slice('stand-in@'.length)) };
  }
  const version = parseVersion(text);
  if (version) return { kind: 'release', version };

  const path = resolve(text);
  if (!existsSync(path)) throw badChoice(`${text} is neither a k0s version nor a file`);
  return { kind: 'path', path, version: requireVersion(await run(path, ['version'])) };
}

export function requireVersion(text: string): string {
  const version = parseVersion(text);
  if (!version) throw badChoice(`"${text.slice(0, 80)}" is not a k0s version`);
  return version;
}

function parseVersion(text: string): string | undefined {
  const match = /^v?(\d{1,4}\.\d{1,4}\.\d{1,4}(?:-[\w.]{1,30})?)(\+k0s\.\d{1,4})?$/.exec(text);
  return match ? `v${match[1]}${match[2] ?? '+k0s.0'}` : undefined;
}

function badChoice(message: string): K0swayError {
  return new K0swayError('sandbox-bad-k0s', message, {
    kind: 'usage',
    hint: `Give stand-in, stand-in@VERSION, a version such as ${DEFAULT_STAND_IN_VERSION}, or the path of a k0s binary.`,
  });
}
