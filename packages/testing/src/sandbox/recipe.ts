import { createHash } from 'node:crypto';
import { copyFile, cp, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { K0swayError, messageOf } from '@k0sway/secrets';
import { assetPath } from './assets.js';

/** Changes with the words, and with any file in these folders of the package. */
export async function recipeDigest(words: readonly string[], folders: readonly string[]): Promise<string> {
  const hash = createHash('sha256').update(words.join());
  for (const folder of folders) {
    for (const file of (await readdir(assetPath(folder))).sort()) {
      hash.update(file).update(await readFile(assetPath(`${folder}/${file}`)));
    }
  }
  return hash.digest('hex').slice(0, 12);
}

/** Fills `sandbox` in a folder with what every host has under /usr/lib/sandbox. */
export async function gatherRecipe(work: string): Promise<void> {
  await cp(assetPath('image'), join(work, 'sandbox'), { recursive: true });
  await copyFile(process.execPath, join(work, 'sandbox/node'));
}

export async function packageList(own: readonly string[]): Promise<string> {
  const common = await readFile(assetPath('image/packages.txt'), 'utf8');
  return [...common.trim().split('\n'), ...own].join(' ');
}

/** For mmdebstrap, run in the folder that `gatherRecipe` filled. */
export async function bootstrapArguments(packages: readonly string[], kind = ''): Promise<string[]> {
  return [
    '--variant=minbase',
    `--include=${await packageList(packages)}`,
    '--customize-hook=copy-in sandbox /usr/lib',
    `--customize-hook=chroot "$1" sh /usr/lib/sandbox/setup.sh ${kind}`,
  ];
}

export function imageFailure(cause: unknown, hint: string): K0swayError {
  return new K0swayError('sandbox-image-failed', `Cannot build the host image: ${messageOf(cause)}`, {
    hint,
    cause,
  });
}
