import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readIfPresent } from '@k0sway/secrets';
import { stringify } from 'yaml';
import { allowCgroupV1 } from './cgroup-v1.js';
import type { K0sChoice } from './k0s-choice.js';
import { sandboxPaths, type SandboxState } from './state.js';

/** These need images that an offline host has only from a bundle. */
const OFFLINE_FLAG = '--disable-components=coredns,kube-proxy,metrics-server,konnectivity-server';
const OFFLINE_SPEC = { network: { provider: 'custom' }, images: { default_pull_policy: 'Never' } };
/** Without it, konnectivity serves one controller alone. */
const BALANCED_SPEC = { network: { nodeLocalLoadBalancing: { enabled: true } } };

interface Hosts extends Pick<SandboxState, 'dir' | 'hosts' | 'online' | 'bundled'> {
  /** A virtual machine is a cluster by itself, with control groups of its own, and slow. */
  isMachine?: boolean;
}

/** The text of the sandbox's k0sway.yaml. With no `binaryPath`, the release is downloaded. */
export function renderClusterFile(state: Hosts, k0s: K0sChoice, binaryPath?: string): string {
  const { key, knownHosts } = sandboxPaths(state.dir);
  const controllers = state.hosts.filter(({ role }) => role === 'controller');
  const apiPort = controllers[0]?.apiPort;
  const hasImages = state.online || state.bundled;
  const hosts = state.hosts.map(({ name, role, port }) => ({
    role: state.isMachine ? 'single' : role,
    hostname: name,
    k0sBinaryPath: binaryPath,
    installFlags: role === 'controller' && !hasImages ? [OFFLINE_FLAG] : undefined,
    ssh: {
      address: '127.0.0.1',
      port,
      user: 'root',
      keyPath: key,
      options: { UserKnownHostsFile: knownHosts },
    },
  }));
  const config = {
    apiVersion: 'k0s.k0sproject.io/v1beta1',
    kind: 'ClusterConfig',
    metadata: { name: 'k0s' },
    spec: {
      ...(hasImages ? controllers.length > 1 && BALANCED_SPEC : OFFLINE_SPEC),
      telemetry: { enabled: false },
    },
  };
  const options = apiPort && {
    kubeconfig: { server: `https://127.0.0.1:${apiPort}` },
    ...(state.isMachine && { startTimeout: '15m', wait: { timeout: '15m' } }),
  };
  const spec = { hosts, k0s: { version: k0s.version, config }, options };
  return stringify(
    {
      apiVersion: 'k0sway/v1',
      kind: 'Cluster',
      metadata: { name: 'sandbox' },
      spec: k0s.kind === 'stand-in' || state.isMachine ? spec : allowCgroupV1(spec),
    },
    { lineWidth: 0 },
  );
}

/** Resolves to where the file that was there is kept, if somebody had edited it. */
export async function writeClusterFile(dir: string, text: string): Promise<string | undefined> {
  const { clusterFile, own } = sandboxPaths(dir);
  const asWritten = join(own, 'as-written.yaml');
  const [present, written] = await Promise.all([readIfPresent(clusterFile), readIfPresent(asWritten)]);
  const isEdited = present !== undefined && !written?.equals(present);
  const copy = join(own, `edited-${Date.now()}.yaml`);
  if (isEdited) await writeFile(copy, present, { mode: 0o600 });
  await writeFile(clusterFile, text);
  await writeFile(asWritten, text);
  return isEdited ? copy : undefined;
}
