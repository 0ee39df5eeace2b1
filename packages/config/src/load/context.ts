import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { displayPath } from '../yaml/files.js';
import type { YamlNode } from '../yaml/node.js';
import type { Report } from '../yaml/report.js';
import type { LocalFiles } from './local-files.js';
import type { SecretReader } from './secret-reader.js';

export interface Surroundings {
  cwd: string;
  /** The folder of the file that is being read. */
  directory: string;
  env: NodeJS.ProcessEnv;
  report: Report;
  signal?: AbortSignal;
}

export interface Context extends Surroundings {
  secrets: SecretReader;
  files: LocalFiles;
}

export function expandHome(path: string, { env }: Surroundings): string {
  return /^~(?:\/|$)/.test(path) ? join(env.HOME ?? homedir(), path.slice(1)) : path;
}

export function localPath(path: string, surroundings: Surroundings): string {
  return resolve(surroundings.directory, expandHome(path, surroundings));
}

/**
 * A key or binary: beside the file, else in the working directory, where k0sctl looks.
 * A missing one is only a warning, since not every command needs it.
 */
export async function locate(path: string, node: YamlNode, context: Context): Promise<string> {
  const beside = localPath(path, context);
  for (const candidate of [beside, resolve(context.cwd, expandHome(path, context))]) {
    if (await context.files.stat(candidate)) return candidate;
  }
  context.report.warn(node, `${displayPath(beside, context.cwd)} does not exist`);
  return beside;
}
