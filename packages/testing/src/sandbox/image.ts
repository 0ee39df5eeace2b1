import { createHash } from 'node:crypto';
import { copyFile, cp, mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { K0swayError, messageOf } from '@k0sway/secrets';
import { assetPath } from './assets.js';
import type { ContainerEngine } from './container-engine.js';
import { isInstalled, run } from './programs.js';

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
  const name = `localhost/k0sway-sandbox:${init}-${await recipeDigest(packages)}`;
  if (await run(engine, ['images', '--quiet', name])) return name;

  onProgress?.('Building the host image. This takes a minute or two, once.');
  const work = await mkdtemp(join(tmpdir(), 'k0sway-image-'));
  try {
    await build(engine, packages, name, work, signal);
    return name;
  } catch (error) {
    signal?.throwIfAborted();
    throw new K0swayError('sandbox-image-failed', `Cannot build the host image: ${messageOf(error)}`, {
      hint: "It needs Debian's package mirror, and either mmdebstrap or the debian base image.",
      cause: error,
    });
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

async function recipeDigest(packages: readonly string[]): Promise<string> {
  const hash = createHash('sha256').update(packages.join());
  for (const file of (await readdir(assetPath('image'))).sort()) {
    hash.update(file).update(await readFile(assetPath(`image/${file}`)));
  }
  return hash.digest('hex').slice(0, 12);
}

async function build(
  engine: ContainerEngine,
  own: readonly string[],
  name: string,
  work: string,
  cancelSignal?: AbortSignal,
): Promise<void> {
  const common = await readFile(assetPath('image/packages.txt'), 'utf8');
  const packages = [...common.trim().split('\n'), ...own].join(' ');
  await cp(assetPath('image'), join(work, 'sandbox'), { recursive: true });
  await copyFile(process.execPath, join(work, 'sandbox/node'));
  const options = { cwd: work, cancelSignal };

  if (!isInstalled('mmdebstrap')) {
    const flags = [`--tag=${name}`, `--build-arg=PACKAGES=${packages}`, '--file=sandbox/Containerfile'];
    await run(engine, ['build', ...flags, 'sandbox'], options);
    return;
  }
  const recipe = [
    '--variant=minbase',
    `--include=${packages}`,
    '--customize-hook=copy-in sandbox /usr/lib',
    '--customize-hook=chroot "$1" sh /usr/lib/sandbox/setup.sh',
  ];
  await run('mmdebstrap', [...recipe, 'bookworm', 'root.tar'], options);
  await run(engine, ['import', 'root.tar', name], options);
}
