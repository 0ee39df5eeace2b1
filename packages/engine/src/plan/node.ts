import { decodeJoinToken, isController, runsPods, valueAt } from '@k0sway/config';
import { PREPARATION_SUBJECTS } from '../compare/node.js';
import type { Declaration, Target } from '../declare/declaration.js';
import { textAt } from '../declare/k0s-config.js';
import { unitsAmong } from '../declare/node-paths.js';
import { isFresh } from '../declare/target.js';
import type { Problem } from '../errors.js';
import { hasOutsideDatastore } from '../observe/state.js';
import type { After, Draft } from './draft.js';

/** Follows the placing of the files named in `placed`. */
export function planNodePreparation(
  draft: Draft,
  { host, managed }: Target,
  placed: readonly string[],
  after?: After,
): string | undefined {
  const differences = draft.differencesOf(host.name, ...PREPARATION_SUBJECTS);
  if (differences.length === 0 && !placed.some((path) => managed.includes(path))) return undefined;
  const restart = [...unitsAmong(managed)]
    .filter(([, files]) => files.some((path) => placed.includes(path)))
    .map(([unit]) => unit);
  return draft.add(host.name, { kind: 'prepare-node', restart }, 'Prepare the node', {
    after,
    differences,
    group: 'hosts',
  });
}

export function planUnpreparing(draft: Draft, { host, facts }: Target, forget: boolean, after: After): void {
  const prepared = facts.record?.managed?.length || facts.node.addedRules.length;
  if (prepared || (forget && facts.record))
    draft.add(host.name, { kind: 'unprepare-node', forget }, 'Undo the preparation of the node', {
      after,
      group: 'hosts',
    });
}

/** One step for all nodes, so that those with the same marks share a call. */
export function planMarks(draft: Draft, api: After): void {
  const differences = draft.differences.filter(({ subject }) => subject === 'node-marks');
  const hosts = new Set(differences.flatMap(({ host }) => host ?? []));
  if (hosts.size === 0) return;
  const joining = draft.declaration.targets.filter(
    (target) => hosts.has(target.host.name) && isFresh(target),
  );
  const after = [...api, ...joining.map((target) => draft.lastOn(target))];
  draft.add(
    undefined,
    { kind: 'mark-nodes', hosts: [...hosts] },
    'Set the labels, annotations and taints of nodes',
    { after, differences },
  );
}

export function nodeProblems(declaration: Declaration): Problem[] {
  const outside = !declaration.cluster.hosts.some(({ role }) => isController(role));
  return declaration.targets
    .filter(({ aspects }) => aspects.has('files'))
    .flatMap((target) => problemsOf(target, declaration, outside));
}

function problemsOf(target: Target, { config, cluster }: Declaration, outside: boolean): Problem[] {
  const { host, facts, managed, install } = target;
  const { node, marks } = host;
  const problems: Problem[] = [];
  const add = (code: string, message: string, cure: string): void =>
    void problems.push({ code, host: host.name, message, cure });
  const network = valueAt(config, 'spec', 'network');
  const flagsOff =
    node?.proxy &&
    [install, ...cluster.hosts].some(({ flags }) =>
      flags['disable-components']?.join().includes('kube-proxy'),
    );

  if (host.bootstrap)
    add(
      'unresolved-bootstrap',
      'names a bootstrap config.',
      'Pass the cluster through `resolveBootstrapConfigs` first.',
    );
  if (node?.firewall && !facts.node.firewall)
    add(
      'no-firewall',
      'has none of firewalld, ufw, nftables and iptables.',
      'Install one, or turn node.firewall off.',
    );
  if (facts.machine.init !== 'systemd' && unitsAmong(managed).size > 0) {
    add(
      'needs-systemd',
      `needs systemd for ${[...unitsAmong(managed).keys()].join(', ')}.`,
      'Turn that setting off for this host.',
    );
  }
  if (cluster.backups && isController(host.role) && hasOutsideDatastore(config)) {
    add(
      'outside-datastore',
      'would take backups that leave out the outside datastore.',
      'Drop spec.backups, and use the datastore’s own tools.',
    );
  }
  if (!outside && node?.simpleCni && textAt(network, 'provider') !== 'custom')
    add('two-networks', 'would have two CNIs.', 'Set spec.network.provider to custom.');
  if (!outside && node?.proxy && valueAt(network, 'kubeProxy', 'disabled') !== true && !flagsOff) {
    add('two-proxies', 'would run two kube-proxies.', 'Set spec.network.kubeProxy.disabled.');
  }
  if (!outside) return problems;

  const whole = node?.join ? node.join.auth !== 'cert' && isJoinToken(node.join.token) : true;
  if (((isFresh(target) && !whole) || node?.proxy) && !node?.controlPlaneUrl)
    add('no-control-plane', 'has no control plane to talk to.', 'Set node.controlPlaneUrl.');
  if (isFresh(target) && !whole && !facts.node.ca)
    add(
      'no-ca',
      `has no CA at ${node?.caCert}, and none is ever fetched unverified.`,
      'Put it there, or set node.caCert.',
    );
  if (
    runsPods(host.role) &&
    Object.keys({ ...marks.labels, ...marks.annotations, ...marks.taints }).length > 0
  ) {
    add(
      'no-api',
      'has labels, annotations or taints, which need a controller in the file.',
      'Use --labels and --taints in installFlags.',
    );
  }
  return problems;
}

export function isJoinToken(token: Parameters<typeof decodeJoinToken>[0]): boolean {
  return token.reveal().startsWith('H4sI');
}
