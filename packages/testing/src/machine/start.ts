import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { K0swayError } from '@k0sway/secrets';
import { renderClusterFile, writeClusterFile } from '../sandbox/cluster-file.js';
import { chooseK0s } from '../sandbox/k0s-choice.js';
import { writeKnownHosts } from '../sandbox/keys.js';
import { claimPort } from '../sandbox/network.js';
import { isInstalled } from '../sandbox/programs.js';
import { Sandbox } from '../sandbox/sandbox.js';
import { binaryPath, folderInUse } from '../sandbox/start.js';
import { sandboxPaths, type SandboxHost } from '../sandbox/state.js';
import { ensureDisk } from './disk.js';
import { EMULATORS, Machine } from './qemu.js';

export interface MachineOptions {
  dir: string;
  /** `stand-in[@VERSION]` (the default), or the path of a k0s binary. */
  k0s?: string;
  arch?: 'amd64' | 'arm64';
  /** Boots with Debian's policy enforced. */
  selinux?: boolean;
}

/** On the network that QEMU gives a guest. */
const ADDRESS = '10.0.2.15';
const INSTALL =
  'sudo apt-get install -y qemu-system-x86 qemu-system-arm qemu-utils qemu-user-static binfmt-support arch-test mmdebstrap';

/** Starts a sandbox of one virtual machine, with a kernel of its own, and writes a cluster file for it. */
export async function startMachine(options: MachineOptions): Promise<Sandbox> {
  const { arch = 'amd64', selinux = false } = options;
  const dir = resolve(options.dir);
  const { own, clusterFile } = sandboxPaths(dir);
  const taken = [clusterFile, own].find(existsSync);
  if (taken) throw folderInUse(taken);
  const missing = [EMULATORS[arch].program, 'qemu-img', 'mmdebstrap'].find((name) => !isInstalled(name));
  if (missing) throw new K0swayError('sandbox-unavailable', `${missing} is not installed. Run: ${INSTALL}`);
  const k0s = await chooseK0s(options.k0s);
  if (k0s.kind === 'release') {
    const hint = 'Give the path of a binary.';
    throw new K0swayError('sandbox-bad-k0s', 'A machine is offline, and cannot download k0s', {
      kind: 'usage',
      hint,
    });
  }

  const machine = new Machine(dir, { arch, selinux }, await ensureDisk({ arch, selinux }));
  const ports = new Set<number>();
  const host: SandboxHost = {
    name: 'controller-1',
    role: 'controller',
    address: ADDRESS,
    port: await claimPort(ports),
    apiPort: await claimPort(ports),
  };
  const state = { dir, hosts: [host], online: false, bundled: false, isMachine: true };
  const sandbox = new Sandbox(state, machine);
  try {
    await mkdir(own, { recursive: true, mode: 0o700 });
    await writeKnownHosts(state);
    await machine.rebuild(host);
    await writeClusterFile(dir, renderClusterFile(state, k0s, await binaryPath(sandbox, k0s)));
    return sandbox;
  } catch (error) {
    await machine.stop();
    throw error;
  }
}
