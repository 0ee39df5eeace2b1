import { type Cluster, isController, type ValueMap } from '@k0sway/config';
import { nodePaths } from '../artifacts/node-paths.js';
import { fileSnapshots } from './applied.js';
import type { Target } from './declaration.js';
import { serverForWorkers } from './endpoints.js';
import { wantedFirewall } from './firewall.js';
import { podRange } from './k0s-config.js';
import { nodeFiles } from './node-files.js';
import { podSubnets } from './pod-subnets.js';
import { withCreated } from './record.js';
import type { StoredHost } from './remembered.js';
import { recordedFiles } from '../observe/state.js';

interface NodeSetting {
  cluster: Cluster;
  config: ValueMap | undefined;
  remembered: readonly StoredHost[];
}

/** Adds what each host's `node` block and the backup schedule call for. */
export function withNodePreparation(targets: readonly Target[], setting: NodeSetting): Target[] {
  const { config } = setting;
  const subnets = podSubnets(targets, setting);
  const followed = targets.find(({ host }) => isController(host.role) && !host.reset);
  return targets.map((target) => {
    if (!target.aspects.has('files')) return target;
    const prepared = {
      ...target,
      firewall: wantedFirewall(target, config),
      ...subnets.get(target.host),
    };
    const controller = isController(target.host.role) ? target : followed;
    return withNodeFiles(prepared, controller, setting);
  });
}

function withNodeFiles(
  target: Target,
  controller: Target | undefined,
  { cluster, config }: NodeSetting,
): Target {
  const { host, facts, install, record } = target;
  const server = host.node?.controlPlaneUrl ?? (controller && serverForWorkers(controller));
  const caPath = facts.node.ca && host.node ? host.node.caCert : `${install.paths.dataDir}/pki/ca.crt`;
  const texts = nodeFiles(target, {
    backups: cluster.backups,
    podRange: podRange(config),
    api: server ? { server, caPath } : undefined,
  });

  const files = [...target.files, ...texts];
  const ours = nodePaths(cluster, host);
  const managed = files.map(({ destination }) => destination).filter((path) => ours.includes(path));
  const accounted = new Set([...files.map(({ destination }) => destination), ...(record.managed ?? [])]);
  const dropped =
    target.intent === 'rebuild' ? [] : recordedFiles(facts).filter((path) => !accounted.has(path));
  const lingering = Object.entries(facts.record?.files ?? {}).filter(([path]) => dropped.includes(path));
  return {
    ...target,
    dropped,
    files,
    managed,
    record: {
      ...record,
      podSubnet: target.podSubnet,
      created: withCreated(record.created, texts, facts),
      // What has been dropped or retired stays listed until it is gone.
      files: { ...Object.fromEntries(lingering), ...fileSnapshots(files) },
      managed: [...new Set([...(record.managed ?? []), ...managed])],
    },
  };
}
