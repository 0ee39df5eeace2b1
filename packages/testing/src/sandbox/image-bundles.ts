import { statSync } from 'node:fs';
import { copyFile, link, mkdir, readdir, realpath, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { K0swayError } from '@k0sway/secrets';
import type { K0sChoice } from './k0s-choice.js';
import { sandboxPaths } from './state.js';

export function checkImageBundles(paths: readonly string[], k0s: K0sChoice): void {
  const bad = (message: string, hint: string): K0swayError =>
    new K0swayError('sandbox-bad-bundle', message, { kind: 'usage', hint });
  const missing = paths.find((path) => !statSync(path, { throwIfNoEntry: false })?.isFile());
  if (missing !== undefined) {
    throw bad(
      `The image bundle ${missing} is not a file`,
      "Give an archive such as a release's airgap bundle.",
    );
  }
  if (paths.length > 0 && k0s.kind === 'stand-in') {
    throw bad('The stand-in runs no images', 'Give real k0s with --k0s, or leave the bundle out.');
  }
}

/** Fills the folder that the hosts mount. `image/k0s-needs.sh` hands its files to k0s at each start. */
export async function shareImageBundles(dir: string, paths: readonly string[]): Promise<void> {
  const { bundles } = sandboxPaths(dir);
  // The folder itself must stay, or running hosts would keep the old one mounted.
  await mkdir(bundles, { recursive: true });
  for (const name of await readdir(bundles)) await rm(join(bundles, name));
  for (const [index, path] of paths.entries()) {
    const shared = join(bundles, `sandbox-bundle-${index}`);
    await link(await realpath(path), shared).catch(() => copyFile(path, shared));
  }
}
