import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { messageOf } from '@k0sway/secrets';
import { usageError } from '../errors.js';
import { type Flag, parseKubectl } from './kubectl-words.js';

/** `config` would edit the controller's admin.conf, on which k0s and we depend. */
const LOCAL_COMMANDS = /^(config|cp|edit|kustomize|port-forward|proxy|apply edit-last-applied)( |$)/;
const PATH_FLAG =
  /^(k|kustomize|from-(env-)?file|patch-file|custom|cert|key|kubeconfig|kuberc|certificate-authority|client-(certificate|key)|cache-dir|output-directory|profile-output)$/;
const TERMINAL_FLAGS = ['t', 'tty', 'edit'];
const INPUT_FLAGS = ['i', 'stdin', 'interactive'];
const FORMAT_IN_A_FILE = /^(custom-columns-|go-template-|jsonpath-|template)file\b/;
const URL_SCHEME = /^https?:\/\//;

interface RemoteCall {
  args: string[];
  stdin?: string | Readable;
}

/** kubectl runs on a controller, so the operator's own files have to travel on its standard input. */
export async function forRemoteKubectl(given: readonly string[], stdin?: Readable): Promise<RemoteCall> {
  const { operands, flags, end } = parseKubectl(given);
  const obstacle =
    LOCAL_COMMANDS.exec(operands.join(' '))?.[1] ??
    flags.find((flag) => needsThisMachine(flag, operands[0]))?.word;
  if (obstacle) {
    throw usageError(
      `kubectl runs on a controller, where \`${obstacle}\` cannot reach this machine's files, ports or terminal.`,
      'Use a kubectl of your own for that, with `k0sway kubeconfig --out FILE`.',
    );
  }

  const fileFlags = flags.filter(namesFiles);
  const sources = fileFlags.flatMap(({ value = '' }) => value.split(','));
  const paths = sources.filter((source) => !URL_SCHEME.test(source));
  if (paths.length === 0) return { args: [...given], stdin: flags.some(readsInput) ? stdin : undefined };

  const bundled = fileFlags.find(({ name, word }) => name === 'f' && !word.startsWith('-f'));
  if (bundled) throw usageError(`Give -f apart from the other flags of \`${bundled.word}\`.`);
  if (flags.some(readsInput)) throw usageError('The files of -f take up standard input, which -i needs too.');
  if (paths.includes('-') && paths.length > 1)
    throw usageError('`-f -` cannot be combined with files.', 'Run kubectl once for each.');

  const taken = new Set(fileFlags.flatMap(({ positions }) => positions));
  const others = given.slice(0, end).filter((_, position) => !taken.has(position));
  const urls = sources.filter((source) => URL_SCHEME.test(source));
  return {
    args: [...others, ...[...urls, '-'].map((source) => `--filename=${source}`), ...given.slice(end)],
    stdin: paths.includes('-') ? stdin : await readManifests(paths),
  };
}

function needsThisMachine({ name, value }: Flag, command: string | undefined): boolean {
  if (name === 'o' || name === 'output') return FORMAT_IN_A_FILE.test(value ?? '');
  if (name === 'R' || name === 'recursive') return command !== 'explain' && value !== 'false';
  return PATH_FLAG.test(name) || (TERMINAL_FLAGS.includes(name) && value !== 'false');
}

function namesFiles({ name, value }: Flag): boolean {
  return (name === 'f' || name === 'filename') && value !== undefined;
}

function readsInput({ name, value }: Flag): boolean {
  if (name === 'e' || name === 'env') return value === '-';
  return INPUT_FLAGS.includes(name) && value !== 'false';
}

/** One stream of documents. It starts with a separator, or kubectl would take a first JSON file for all of it. */
async function readManifests(paths: readonly string[]): Promise<string> {
  const texts: string[] = [];
  for (const path of paths) {
    try {
      for (const file of await manifestsAt(path))
        texts.push(new TextDecoder('utf8', { fatal: true }).decode(await readFile(file)));
    } catch (error) {
      throw usageError(`Could not read "${path}" for -f: ${messageOf(error)}`);
    }
  }
  return texts.length === 1 ? texts.join() : texts.map((text) => `---\n${text}\n`).join('');
}

async function manifestsAt(path: string): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  const names = (await readdir(path)).filter((name) => /\.(ya?ml|json)$/.test(name));
  return names.sort().map((name) => join(path, name));
}
