import { posix } from 'node:path';
import type { MaybeSensitive } from '@k0sway/secrets';
import type { Architecture, Flags, Host } from '../cluster.js';
import { isController, runsPods } from '../roles.js';
import { DEFAULT_PATHS } from './defaults.js';
import { extraArguments, isFlagOn, kubeletArgument } from './flags.js';

export interface Install {
  command: 'controller' | 'worker';
  service: 'k0scontroller' | 'k0sworker';
  flags: Flags;
  environment: Record<string, MaybeSensitive>;
  paths: Record<'binary' | 'dataDir' | 'kubeletRootDir' | 'config' | 'token', string>;
}

export type InstallHost = Pick<
  Host,
  | 'role'
  | 'hostname'
  | 'noTaints'
  | 'installPath'
  | 'dataDir'
  | 'kubeletRootDir'
  | 'configPath'
  | 'tokenPath'
  | 'flags'
  | 'environment'
>;

export interface InstallContext {
  /** False for the controller that founds the cluster. */
  joins: boolean;
  dynamicConfig: boolean;
  arch?: Architecture;
  nodeIp?: string;
}

/** What `k0s install` is to be given on one node. */
export function describeInstall(host: InstallHost, context: InstallContext): Install {
  const controller = isController(host.role);
  const dataDir = host.dataDir ?? DEFAULT_PATHS.dataDir;
  const paths = {
    binary: host.installPath ?? DEFAULT_PATHS.binary,
    dataDir,
    kubeletRootDir: host.kubeletRootDir ?? posix.join(dataDir, 'kubelet'),
    config: host.configPath ?? DEFAULT_PATHS.config,
    token: host.tokenPath ?? DEFAULT_PATHS.token,
  };
  const added = {
    'data-dir': dataDir,
    'kubelet-root-dir': host.kubeletRootDir,
    config: controller && paths.config,
    'token-file': context.joins && paths.token,
    single: host.role === 'single',
    'enable-worker': host.role === 'controller+worker',
    'no-taints': host.role === 'controller+worker' && host.noTaints,
    'enable-dynamic-config': controller && context.dynamicConfig,
    'kubelet-extra-args': runsPods(host.role) && kubeletArguments(host, context.nodeIp).join(' '),
  };
  const flags = { ...host.flags };
  for (const [name, value] of Object.entries(added)) if (value) flags[name] = [String(value)];
  // etcd refuses to start on 32-bit ARM without this.
  const etcd = controller && context.arch === 'arm' && { ETCD_UNSUPPORTED_ARCH: 'arm' };
  const command = controller ? 'controller' : 'worker';
  return { command, service: `k0s${command}`, flags, environment: { ...etcd, ...host.environment }, paths };
}

function kubeletArguments({ flags, hostname }: InstallHost, nodeIp: string | undefined): string[] {
  const words = extraArguments(flags, 'kubelet-extra-args').filter(
    (word) => !(hostname && word.startsWith('--hostname-override=')),
  );
  const addressed =
    kubeletArgument(flags, 'node-ip') !== undefined || isFlagOn(flags, 'enable-cloud-provider');
  if (nodeIp && !addressed) words.push(`--node-ip=${nodeIp}`);
  if (hostname) words.push(`--hostname-override=${hostname}`);
  return words;
}
