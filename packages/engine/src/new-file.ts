import { K0swayError, messageOf } from '@k0sway/secrets';
import { existsSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';

/** The absolute path for an archive, which must not take the place of another. */
export function newFilePath(name: string): string {
  const path = resolve(name);
  if (!existsSync(path)) return path;
  throw new K0swayError('file-exists', `${path} exists already.`, {
    kind: 'usage',
    hint: 'Choose another name.',
  });
}

/** The name is claimed first, since a rename would replace a file that has appeared there, and not every disk has links. */
export async function moveToNewFile(finished: string, path: string): Promise<void> {
  try {
    await writeFile(path, '', { flag: 'wx', mode: 0o600 });
    await rename(finished, path);
  } catch (error) {
    throw new K0swayError(
      'not-renamed',
      `The archive is whole, but could not be named ${path}: ${messageOf(error)}`,
      {
        hint: `It is kept as ${finished}.`,
      },
    );
  }
}
