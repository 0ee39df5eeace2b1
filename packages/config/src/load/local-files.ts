import { readFile } from 'node:fs/promises';
import type { Stats } from 'node:fs';
import { sha256OfFile } from '../digest.js';
import { findFiles, type FoundFile, statOf } from '../yaml/files.js';
import { memoise } from './memoise.js';

/** The files that hosts name. Each is looked at once in a load, however many hosts share it. */
export interface LocalFiles {
  stat: (path: string) => Promise<Stats | undefined>;
  /** The files of a path, folder or glob, hidden ones included. */
  matching: (pattern: string) => Promise<FoundFile[]>;
  sha256: (path: string) => Promise<string>;
  text: (path: string) => Promise<string>;
}

export function localFiles(directory: string, signal: AbortSignal | undefined): LocalFiles {
  return {
    stat: memoise(statOf),
    matching: memoise((pattern) => findFiles(pattern, directory, { glob: '**/*', hidden: true })),
    sha256: memoise((path) => sha256OfFile(path, signal)),
    text: memoise((path) => readFile(path, { encoding: 'utf8', signal })),
  };
}
