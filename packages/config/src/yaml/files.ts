import { createReadStream, type Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, isAbsolute, join, relative, resolve } from 'node:path';
import { addAbortSignal, type Readable } from 'node:stream';
import { messageOf } from '@k0sway/secrets';
import { LIMITS, TOO_LARGE } from './limits.js';
import type { Place, YamlNode } from './node.js';
import type { Report } from './report.js';

const GLOB = /[*?[\]{}]/;

export interface FoundFile {
  path: string;
  /** The path below the folder, or below the part of the glob that has no wildcard. */
  name: string;
}

export function statOf(path: string): Promise<Stats | undefined> {
  return stat(path).catch(() => undefined);
}

/** The files that a file name, folder or glob stands for, sorted. `inFolder` picks a folder's files. */
export async function findFiles(
  pattern: string,
  cwd: string,
  inFolder: { glob: string; hidden: boolean },
): Promise<FoundFile[]> {
  const path = resolve(cwd, pattern);
  const stats = await statOf(path);
  if (stats?.isDirectory()) return matches(inFolder.glob, path, inFolder.hidden);
  if (stats) return [{ path, name: basename(path) }];
  const segments = pattern.split('/');
  const first = segments.findIndex((segment) => GLOB.test(segment));
  if (first < 0) return [];
  const base = resolve(cwd, segments.slice(0, first).concat('.').join('/'));
  return matches(segments.slice(first).join('/'), base, inFolder.hidden);
}

async function matches(pattern: string, cwd: string, dot: boolean): Promise<FoundFile[]> {
  const { glob } = await import('tinyglobby');
  const names = await glob(pattern, { cwd, dot, expandDirectories: false });
  return names.sort().map((name) => ({ path: join(cwd, name), name }));
}

/** A path as diagnostics show it. */
export function displayPath(path: string, cwd: string): string {
  const below = relative(cwd, path);
  return below.startsWith('..') || isAbsolute(below) ? path : below;
}

/** UTF-8 text from a file or stream. A failure goes to the report, at `where`. */
export async function readText(
  source: string | Readable,
  where: YamlNode | Place,
  { report, signal }: { report: Report; signal?: AbortSignal },
): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    const stream = typeof source === 'string' ? createReadStream(source) : source;
    for await (const chunk of signal ? addAbortSignal(signal, stream) : stream) {
      const bytes = Buffer.from(chunk as Buffer | string);
      size += bytes.length;
      if (size > LIMITS.bytes) throw new Error(TOO_LARGE);
      chunks.push(bytes);
    }
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    signal?.throwIfAborted();
    const cause = error instanceof TypeError ? 'it is not UTF-8 text; save it as UTF-8' : messageOf(error);
    report.error(where, `cannot read the file: ${cause}`);
    return undefined;
  }
}
