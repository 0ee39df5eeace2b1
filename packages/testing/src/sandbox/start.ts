import { existsSync, readdirSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { K0swayError } from '@k0sway/secrets';
import { renderClusterFile, writeClusterFile } from './cluster-file.js';
import { findEngine } from './container-engine.js';
import { awaitHosts, bringUp, containerHosts } from './hosts.js';
import { ensureImage, type Init } from './image.js';
import { checkImageBundles } from './image-bundles.js';
import { chooseK0s, type K0sChoice } from './k0s-choice.js';
import { checkLimits, layOutHosts, type Size } from './layout.js';
import { createNetwork, hasNetwork } from './network.js';
import { removeHosts, removeHostsOnExit, removeSandbox } from './removal.js';
import { Sandbox } from './sandbox.js';
import { holdsSandbox, readState, sandboxId, sandboxPaths, type SandboxState } from './state.js';

export interface SandboxOptions extends Size {
  dir: string;
  /** `stand-in[@VERSION]` (the default), a release's version, or the path of a k0s binary. */
  k0s?: string;
  /** Paths of archives that hold k0s's images. With any, no component is switched off. */
  imageBundles?: readonly string[];
  /** Added to each SSH round trip. */
  latencyMs?: number;
  init?: Init;
  /** Further Debian packages for the hosts' image. */
  packages?: readonly string[];
  /** Lets the hosts outlive this process. */
  keep?: boolean;
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
}

/** Starts bare hosts and writes a cluster file for them. Hosts that the folder already has are kept. */
export async function startSandbox(options: SandboxOptions): Promise<Sandbox> {
  checkLimits(options);
  const dir = resolve(options.dir);
  checkFolder(dir);
  const k0s = await chooseK0s(options.k0s);
  const { imageBundles = [] } = options;
  checkImageBundles(imageBundles, k0s);
  const engine = findEngine();
  const kind = {
    init: options.init ?? 'systemd',
    online: k0s.kind === 'release',
    bundled: imageBundles.length > 0,
  };
  const stored = await readState(dir);
  // A run that was killed leaves its folder behind, but not its hosts.
  const previous = stored && (await hasNetwork(engine, sandboxId(dir))) ? stored : undefined;
  if (previous) checkKind(previous, kind);
  const image = previous?.image ?? (await ensureImage(engine, kind.init, options));

  const callOff = options.keep ? undefined : removeHostsOnExit(engine, dir);
  try {
    const own = sandboxPaths(dir).own;
    if (!previous && existsSync(own)) await removeHosts(engine, dir);
    await mkdir(own, { recursive: true, mode: 0o700 });
    const subnet = previous?.subnet ?? (await createNetwork(engine, sandboxId(dir)));
    const before = previous ?? { dir, engine, image, ...kind, subnet, latencyMs: 0, hosts: [] };
    const state = { ...before, latencyMs: options.latencyMs ?? 0, hosts: await layOutHosts(before, options) };
    await bringUp(before, state, imageBundles, options.signal);

    const sandbox = new Sandbox(state, containerHosts(state, callOff));
    const text = renderClusterFile(state, k0s, await binaryPath(sandbox, k0s));
    const edited = await writeClusterFile(dir, text);
    if (edited) options.onProgress?.(`The cluster file was rewritten. Your edits are in ${edited}.`);
    await awaitHosts(state, options.signal);
    return sandbox;
  } catch (error) {
    if (!previous) await removeSandbox(dir);
    callOff?.();
    throw error;
  }
}

function checkFolder(dir: string): void {
  if (holdsSandbox(dir)) return;
  const { clusterFile, own } = sandboxPaths(dir);
  if (existsSync(clusterFile)) throw folderInUse(clusterFile);
  if (existsSync(own) && readdirSync(own).length > 0) throw folderInUse(own);
}

export function folderInUse(path: string): K0swayError {
  return new K0swayError('sandbox-folder-in-use', `${path} exists, and is not this sandbox's`, {
    kind: 'refused',
    hint: 'Give the sandbox a folder of its own.',
  });
}

function checkKind(previous: SandboxState, wanted: Pick<SandboxState, 'init' | 'online' | 'bundled'>): void {
  const describe = ({ online, init, bundled }: typeof wanted): string =>
    `${online ? 'online' : 'offline'} ${init} hosts ${bundled ? 'with' : 'without'} image bundles`;
  const hosts = describe(previous);
  if (hosts !== describe(wanted)) {
    throw new K0swayError('sandbox-differs', `The sandbox has ${hosts}, which cannot be changed`, {
      kind: 'refused',
      hint: 'Remove it first, with `k0sway sandbox down`. Only hosts for a k0s release are online.',
    });
  }
}

export function binaryPath(sandbox: Sandbox, k0s: K0sChoice): Promise<string> | string | undefined {
  if (k0s.kind === 'stand-in') return sandbox.standInBinary(k0s.version);
  return k0s.kind === 'path' ? k0s.path : undefined;
}
