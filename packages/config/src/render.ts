import { posix } from 'node:path';
import type { Sensitive } from '@k0sway/secrets';
import type { Cluster, Host } from './cluster.js';
import { addressOf } from './connection.js';
import { sha256Of } from './digest.js';
import { k0sConfigText, redactedConfigText, renderK0sConfig } from './k0s/config.js';
import { DEFAULT_PATHS } from './k0s/defaults.js';
import { virtualAddresses } from './k0s/network.js';
import { isController } from './roles.js';

export interface Rendering {
  configs: { host: string; text: Sensitive; redacted: string; sha256: string }[];
  manifests: { host: string; stack: string; path: string }[];
  /** What was left out because only the hosts can tell. */
  notes: string[];
}

/** Each controller's k0s.yaml and manifest layout, from the file alone. */
export function renderCluster(cluster: Cluster): Rendering {
  const controllers = cluster.hosts.filter((host) => isController(host.role) && !host.reset);
  const own = controllers.flatMap((host) => [addressOf(host.connection), ...host.privateAddresses]);
  const sans = [...own, ...virtualAddresses(cluster.k0s.config)];
  const configs = controllers.map(({ name, role, privateAddresses: [address] }) => {
    const derived = { sans, apiAddress: address, peerAddress: address };
    const config = renderK0sConfig(cluster.k0s.config, role, derived);
    const text = k0sConfigText(config);
    return { host: name, text, redacted: redactedConfigText(config), sha256: sha256Of(text.reveal()) };
  });
  const stacks = cluster.stacks.filter((stack) => !stack.release);
  const manifests = controllers.flatMap(({ name: host, dataDir = DEFAULT_PATHS.dataDir }) =>
    stacks.flatMap(({ name: stack, files }) =>
      files.map(({ name }) => ({ host, stack, path: posix.join(dataDir, 'manifests', stack, name) })),
    ),
  );
  return { configs, manifests, notes: notesOn(cluster, controllers) };
}

function notesOn(cluster: Cluster, controllers: readonly Host[]): string[] {
  if (controllers.length === 0) return ['The file has no controllers, and workers have no k0s.yaml.'];
  const notes = controllers
    .filter((host) => host.privateAddresses.length === 0)
    .map(({ name }) => `${name} states no privateAddress, so the addresses found on the host are left out.`);
  if (!cluster.k0s.config)
    notes.push('The file states no k0s configuration: a running cluster keeps its own.');
  return notes;
}
