import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { loadExtension, usageError } from '@k0sway/plugin-kit';
import { K0swayError, messageOf } from '@k0sway/secrets';
import { lendLibraries, loadStrictly } from './load.js';
import { dataDirectory, register, type RegisteredPlugin, registeredPlugins } from './registry.js';

export interface PluginSummary {
  name: string;
  /** Absent when its folder is gone. */
  version?: string;
  source: 'installed' | 'linked';
  root: string;
}

interface Manifest {
  version?: string;
  dependencies?: Record<string, string>;
}

/** Peers are left out, as the CLI lends its own libraries. A folder is copied, and no install script runs. */
const NPM_INSTALL = ['install', '--omit=dev', '--legacy-peer-deps', '--install-links', '--ignore-scripts'];

const LOCAL_PATH = /^[./]|^[^:]*\.tgz$/;

export async function listPlugins(): Promise<PluginSummary[]> {
  return Promise.all((await registeredPlugins()).map(summaryOf));
}

/** Into a new folder, so that an earlier version stays whole until this one is known to load. */
export async function installPlugin(
  source: string,
  ownCommands: readonly string[],
  signal: AbortSignal,
): Promise<PluginSummary> {
  if (LOCAL_PATH.test(source) && !existsSync(source))
    throw usageError(`There is no file or folder ${source}.`);
  const folder = join(dataDirectory(), 'plugins');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const prefix = await mkdtemp(join(folder, 'plugin-'));
  try {
    await npmInstall(existsSync(source) ? resolve(source) : source, prefix, signal);
    const [name = ''] = Object.keys((await manifestIn(prefix)).dependencies ?? {});
    return await adopt(join(prefix, 'node_modules', name), ownCommands, prefix);
  } catch (error) {
    await rm(prefix, { recursive: true, force: true });
    throw error;
  }
}

export function linkPlugin(folder: string, ownCommands: readonly string[]): Promise<PluginSummary> {
  return adopt(resolve(folder), ownCommands);
}

export async function uninstallPlugin(name: string): Promise<boolean> {
  const removed = await register(name);
  await discard(removed);
  return removed !== undefined;
}

async function npmInstall(source: string, prefix: string, signal: AbortSignal): Promise<void> {
  const words = [...NPM_INSTALL, '--save', '--no-audit', '--no-fund', `--prefix=${prefix}`, '--', source];
  await promisify(execFile)('npm', words, { signal }).catch((error: unknown) => {
    throw new K0swayError('plugin-install-failed', messageOf(error).trim(), {
      hint: 'Give a tarball, a folder, a git URL or a name that `npm install` takes.',
    });
  });
}

async function adopt(root: string, ownCommands: readonly string[], prefix?: string): Promise<PluginSummary> {
  lendLibraries();
  const plugin = await loadStrictly(root).catch((error: unknown) => {
    throw usageError(
      `There is no plugin that loads in ${root}: ${messageOf(error)}`,
      'It must be built, and have a package.json with "type": "module".',
    );
  });
  const { name, commands } = plugin;
  const taken = commands.find(({ id }) => ownCommands.includes(id));
  if (taken) throw usageError(`${name} has a command "${taken.id}", and so has k0sway.`, 'Rename it.');
  if ((await loadExtension(plugin)).length + commands.length === 0) {
    throw usageError(
      `${name} has no command and no extension.`,
      'Name them under `oclif.commands` or `k0sway.extension` in its package.json, and build it.',
    );
  }
  const entry: RegisteredPlugin = { name, type: 'link', root, prefix };
  await discard(await register(name, entry));
  return summaryOf(entry);
}

/** A linked folder is the user's, and stays. */
async function discard(plugin: RegisteredPlugin | undefined): Promise<void> {
  if (plugin?.prefix) await rm(plugin.prefix, { recursive: true, force: true });
}

async function summaryOf({ name, root, prefix }: RegisteredPlugin): Promise<PluginSummary> {
  const manifest = await manifestIn(root).catch(() => undefined);
  return { name, version: manifest?.version, source: prefix ? 'installed' : 'linked', root };
}

async function manifestIn(folder: string): Promise<Manifest> {
  return JSON.parse(await readFile(join(folder, 'package.json'), 'utf8')) as Manifest;
}
