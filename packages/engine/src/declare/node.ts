import { type Cluster, type Host, isController, type ValueMap } from '@k0sway/config';
import { fileSnapshots } from './applied.js';
import type { Target } from './declaration.js';
import { serverForWorkers } from './endpoints.js';
import { podRange, wantedFirewall } from './firewall.js';
import { nodeFiles } from './node-files.js';
import { nodePaths } from './node-paths.js';

export interface NodeSetting {
  cluster: Cluster;
  config: ValueMap | undefined;
  subnets: ReadonlyMap<Host, string>;
  /** The controller that workers follow. */
  sponsor: Target | undefined;
}

/** Adds what the host's `node` block and the backup schedule call for. */
export function withNodePreparation(
  target: Target,
  { cluster, config, subnets, sponsor }: NodeSetting,
): Target {
  const { host, facts, install, record } = target;
  if (!target.aspects.has('files')) return target;
  const prepared = { ...target, firewall: wantedFirewall(target, config), podSubnet: subnets.get(host) };
  const own = isController(host.role) ? target : sponsor;
  const server = host.node?.controlPlaneUrl ?? (own && serverForWorkers(own));
  const caPath = facts.node.ca && host.node ? host.node.caCert : `${install.paths.dataDir}/pki/ca.crt`;
  const texts = nodeFiles(prepared, {
    backups: cluster.backups,
    podRange: podRange(config),
    api: server ? { server, caPath } : undefined,
  });

  const files = [...target.files, ...texts];
  const ours = nodePaths(cluster, host);
  const managed = files.map(({ destination }) => destination).filter((path) => ours.includes(path));
  const created = texts.map(({ destination }) => destination).filter((path) => !facts.files[path]);
  return {
    ...prepared,
    files,
    managed,
    record: {
      ...record,
      podSubnet: prepared.podSubnet,
      files: fileSnapshots(files),
      created: [...new Set([...(record.created ?? []), ...created])],
      // What has been retired stays listed until it is gone.
      managed: [...new Set([...(record.managed ?? []), ...managed])],
    },
  };
}
