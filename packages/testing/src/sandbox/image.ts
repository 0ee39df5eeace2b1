import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ContainerEngine } from './container-engine.js';
import { isInstalled, run } from './programs.js';
import { bootstrapArguments, gatherRecipe, imageFailure, packageList, recipeDigest } from './recipe.js';

export type Init = 'systemd' | 'openrc';

const INIT_PACKAGES: Record<Init, string[]> = {
  systemd: ['systemd', 'systemd-sysv', 'dbus'],
  openrc: ['openrc'],
};

interface ImageOptions {
  packages?: readonly string[];
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
}

/** Returns the name of the hosts' image, which is built unless one of the same recipe exists. */
export async function ensureImage(
  engine: ContainerEngine,
  init: Init,
  { signal, onProgress, packages: extra = [] }: ImageOptions,
): Promise<string> {
  const packages = [...INIT_PACKAGES[init], ...extra];
  const name = `localhost/k0sway-sandbox:${init}-${await recipeDigest(packages, ['image'])}`;
  if (await run(engine, ['images', '--quiet', name])) return name;

  onProgress?.('Building the host image. This takes a minute or two, once.');
  const work = await mkdtemp(join(tmpdir(), 'k0sway-image-'));
  try {
    await build(engine, packages, name, work, signal);
    return name;
  } catch (error) {
    signal?.throwIfAborted();
    throw imageFailure(
      error,
      "It needs Debian's package mirror, and either mmdebstrap or the debian base image.",
    );
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

async function build(
  engine: ContainerEngine,
  packages: readonly string[],
  name: string,
  work: string,
  cancelSignal?: AbortSignal,
): Promise<void> {
  await gatherRecipe(work);
  const options = { cwd: work, cancelSignal };

  if (!isInstalled('mmdebstrap')) {
    const flags = [
      `--tag=${name}`,
      `--build-arg=PACKAGES=${await packageList(packages)}`,
      '--file=sandbox/Containerfile',
    ];
    await run(engine, ['build', ...flags, 'sandbox'], options);
    return;
  }
  await run('mmdebstrap', [...(await bootstrapArguments(packages)), 'bookworm', 'root.tar'], options);
  await run(engine, ['import', 'root.tar', name], options);
}
