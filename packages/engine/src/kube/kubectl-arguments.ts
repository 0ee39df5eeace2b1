import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { K0swayError, messageOf } from '@k0sway/secrets';

const NEEDS_THIS_MACHINE = ['cp', 'edit', 'kustomize', 'port-forward', 'proxy'];
const TAKES_A_PATH =
  /^(-k|--(kustomize|from-file|from-env-file|patch-file|cert|key|kubeconfig|output-directory|recursive))(=|$)|^-Rf?$|^(-o=?|--output=)?(custom-columns|go-template|jsonpath)-file\b/;
const WANTS_A_TERMINAL = /^(-i?ti?|--tty(=true)?)$/;
const READS_INPUT = /^(-i|--stdin(=true)?)$/;
const GLOBAL_FLAG_WITH_VALUE = /^(-[nv]|--(namespace|as|as-group|request-timeout|v))$/;
const FILE_FLAG = /^(?:-f=?|--filename(?:=|$))(.*)$/s;

interface RemoteCall {
  args: string[];
  stdin?: string | Readable;
}

/** kubectl runs on a controller, so the operator's own files have to travel on its standard input. */
export async function forRemoteKubectl(given: readonly string[], stdin?: Readable): Promise<RemoteCall> {
  const end = given.includes('--') ? given.indexOf('--') : given.length;
  const [own, rest] = [given.slice(0, end), given.slice(end)];
  const command = own.find(
    (word, index) => !word.startsWith('-') && !GLOBAL_FLAG_WITH_VALUE.test(own[index - 1] ?? ''),
  );
  const obstacle = NEEDS_THIS_MACHINE.includes(command ?? '')
    ? command
    : own.find((word) => TAKES_A_PATH.test(word) || WANTS_A_TERMINAL.test(word));
  if (obstacle) {
    throw usage(
      `kubectl runs on a controller, where \`${obstacle}\` cannot reach this machine's files, ports or terminal.`,
      'Use a kubectl of your own for that, with `k0sway kubeconfig --out FILE`.',
    );
  }

  // For `logs`, -f follows.
  const { args, paths } = command === 'logs' ? { args: own, paths: [] } : takeFiles(own);
  if (paths.length === 0)
    return { args: [...given], stdin: own.some((word) => READS_INPUT.test(word)) ? stdin : undefined };
  const fromInput = [...args, '--filename=-', ...rest];
  if (!paths.includes('-')) return { args: fromInput, stdin: await readManifests(paths) };
  if (paths.length > 1) throw usage('`-f -` cannot be combined with files.', 'Run kubectl once for each.');
  return { args: fromInput, stdin };
}

function takeFiles(words: readonly string[]): { args: string[]; paths: string[] } {
  const args: string[] = [];
  const paths: string[] = [];
  const left = [...words];
  for (let word = left.shift(); word !== undefined; word = left.shift()) {
    const attached = FILE_FLAG.exec(word)?.[1];
    const names = attached === undefined ? undefined : attached || left.shift();
    if (names === undefined) args.push(word);
    else if (/^https?:\/\//.test(names)) args.push(`--filename=${names}`);
    else paths.push(...names.split(','));
  }
  return { args, paths };
}

/** One stream of documents. It starts with a separator, or kubectl would take a first JSON file for all of it. */
async function readManifests(paths: readonly string[]): Promise<string> {
  try {
    const files = (await Promise.all(paths.map(manifestsAt))).flat();
    const texts = await Promise.all(
      files.map(async (file) => new TextDecoder().decode(await readFile(file))),
    );
    return texts.length === 1 ? texts.join() : texts.map((text) => `---\n${text}\n`).join('');
  } catch (error) {
    throw usage(`Could not read a file of -f: ${messageOf(error)}`);
  }
}

async function manifestsAt(path: string): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  const names = (await readdir(path)).filter((name) => /\.(ya?ml|json)$/.test(name));
  return names.sort().map((name) => join(path, name));
}

function usage(message: string, hint?: string): K0swayError {
  return new K0swayError('usage', message, { kind: 'usage', hint });
}
