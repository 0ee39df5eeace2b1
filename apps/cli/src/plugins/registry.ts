import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { K0swayError, messageOf, readIfPresent, updatePrivateFile } from '@k0sway/secrets';

/** As oclif reads it. To oclif every plugin of ours is a link, since each has a folder of its own. */
export interface RegisteredPlugin {
  name: string;
  type: 'link';
  root: string;
  /** The npm project that `plugins install` made for it. Absent for a folder of the user's. */
  prefix?: string;
}

/** oclif's data folder, which is needed before oclif has loaded. */
export function dataDirectory(
  { K0SWAY_DATA_DIR, XDG_DATA_HOME, HOME }: NodeJS.ProcessEnv = process.env,
): string {
  return resolve(
    K0SWAY_DATA_DIR || join(XDG_DATA_HOME || join(HOME || homedir(), '.local', 'share'), 'k0sway'),
  );
}

function registryPath(): string {
  return join(dataDirectory(), 'package.json');
}

export async function registeredPlugins(): Promise<RegisteredPlugin[]> {
  return parseRegistry(await readIfPresent(registryPath()));
}

/** Puts a plugin in place of the one of that name, or removes it. Resolves to the entry that is gone. */
export async function register(
  name: string,
  plugin?: RegisteredPlugin,
): Promise<RegisteredPlugin | undefined> {
  let replaced: RegisteredPlugin | undefined;
  await updatePrivateFile(registryPath(), (existing) => {
    const known = parseRegistry(existing);
    replaced = known.find((entry) => entry.name === name);
    const plugins = [...known.filter((entry) => entry !== replaced), ...(plugin ? [plugin] : [])];
    return `${JSON.stringify({ private: true, oclif: { schema: 1, plugins } }, null, 2)}\n`;
  });
  return replaced;
}

function parseRegistry(content: Buffer | undefined): RegisteredPlugin[] {
  if (!content) return [];
  try {
    return [...(JSON.parse(content.toString()) as { oclif: { plugins: RegisteredPlugin[] } }).oclif.plugins];
  } catch (error) {
    throw new K0swayError(
      'plugin-broken',
      `${registryPath()} is not a list of plugins: ${messageOf(error)}`,
      {
        hint: 'Delete it, and install your plugins again.',
      },
    );
  }
}
