import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { assetPath } from '../sandbox/assets.js';
import { bootstrapArguments, gatherRecipe, imageFailure, recipeDigest } from '../sandbox/recipe.js';
import { run } from '../sandbox/programs.js';

export interface MachineKind {
  arch: 'amd64' | 'arm64';
  selinux: boolean;
}

const SELINUX_PACKAGES = ['policycoreutils', 'selinux-policy-default', 'selinux-utils'];
const SELINUX_SETUP = [
  // The stand-in runs on Node, which compiles as it goes.
  'setsebool -PN allow_execmem on',
  'setfiles -F /etc/selinux/default/contexts/files/file_contexts /',
];

/** Returns a folder with `root.img` and `kernel`, which is built unless one of the same recipe exists. */
export async function ensureDisk({ arch, selinux }: MachineKind, signal?: AbortSignal): Promise<string> {
  const kernel = [`linux-image-cloud-${arch}`, 'tiny-initramfs'];
  const packages = ['systemd', 'systemd-sysv', 'dbus', ...kernel, ...(selinux ? SELINUX_PACKAGES : [])];
  const setup = selinux ? SELINUX_SETUP : [];
  const cache = join(homedir(), '.cache/k0sway-tests');
  const folder = join(
    cache,
    `machine-${arch}-${await recipeDigest([...packages, ...setup], ['image', 'machine'])}`,
  );
  if (existsSync(folder)) return folder;

  await mkdir(cache, { recursive: true });
  const work = await mkdtemp(join(cache, 'building-'));
  // The kernel reads an NVMe disk unaided, so it needs no initial file system.
  const options = { cwd: work, cancelSignal: signal, env: { INITRD: 'No' } };
  try {
    await gatherRecipe(work);
    await cp(assetPath('machine'), join(work, 'sandbox'), { recursive: true });
    await mkdir(join(work, 'disk'));
    const recipe = [
      `--architectures=${arch}`,
      ...(await bootstrapArguments(packages, 'machine')),
      ...setup.map((command) => `--customize-hook=chroot "$1" ${command}`),
      '--customize-hook=cp "$1"/boot/vmlinuz-* disk/kernel',
    ];
    await run('mmdebstrap', [...recipe, 'bookworm', 'root'], options);
    await run('mke2fs', ['-t', 'ext4', '-d', 'root', 'disk/root.img', '16G'], options);
    await rename(join(work, 'disk'), folder);
    return folder;
  } catch (error) {
    signal?.throwIfAborted();
    throw imageFailure(
      error,
      "It needs root, Debian's package mirror, and qemu-user-static for another architecture.",
    );
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}
