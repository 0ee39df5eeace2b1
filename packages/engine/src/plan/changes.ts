import { isController, type MaxUnavailable, runsPods } from '@k0sway/config';
import { plain } from '@k0sway/drift';
import type { WantedFile } from '../artifacts/resolve.js';
import type { ClusterDifference } from '../compare/difference.js';
import { isStaying, servingControllers } from '../compare/membership.js';
import type { Declaration, Target } from '../declare/declaration.js';
import { isReadAtStart } from '../declare/files.js';
import { refusal } from '../errors.js';
import { isReady } from '../kube/objects.js';
import { currentVersion, hasOutsideDatastore } from '../observe/state.js';
import type { After, Draft } from './draft.js';
import { planNodePreparation } from './node.js';
import type { Guard, Swap, Undo } from './step.js';
import { changesMinor, crossesEtcdMinor } from './versions.js';

/** What stopping k0s on one host is to put right. */
export interface Change {
  target: Target;
  swap: Swap;
  differences: readonly ClusterDifference[];
}

/** Absent when k0s can go on running. */
export function changeOf(draft: Draft, target: Target): Change | undefined {
  const of = (...subjects: ClusterDifference['subject'][]): ClusterDifference[] =>
    draft.differencesOf(target.host.name, ...subjects);
  const restarting = new Set(
    target.files.filter((file) => restartsK0s(target, file)).map(({ destination }) => destination),
  );
  const files = of('file').filter(
    ({ item = '', key }) => restarting.has(item) && !/ (mode|user|group)$/.test(key ?? ''),
  );
  const unregistered = draft.options.justStarted?.has(target.host.name)
    ? []
    : of('node').filter(({ actual }) => actual === null);
  const differences = [
    ...of(
      'role',
      'version',
      'binary',
      'unit',
      'flags',
      'running-flags',
      'environment',
      'running-environment',
      'config',
      'api-server',
    ),
    ...files,
    ...unregistered,
    ...of('certificate').filter(({ unrepairable }) => !unrepairable),
  ];
  if (differences.length === 0) return undefined;
  const swap: Swap = {
    binary: of('binary').length > 0,
    config: of('config').length > 0,
    service: of('role', 'unit', 'flags', 'environment').length > 0,
    files: itemsOf(files),
    server: of('api-server')[0]?.expected as string | undefined,
  };
  return { target, swap, differences };
}

export function itemsOf(differences: readonly ClusterDifference[]): string[] {
  return [...new Set(differences.flatMap(({ item }) => item ?? []))];
}

function restartsK0s({ install, config }: Target, { restart, destination }: WantedFile): boolean {
  const { 'data-dir': dataDir, config: configPath, 'token-file': tokenPath, ...flags } = install.flags;
  return restart ?? isReadAtStart(destination, JSON.stringify(plain([flags, install.environment, config])));
}

/** Places the files that need no restart, and stages and vets what the change will swap in. */
export function planStaging(draft: Draft, target: Target, change: Change | undefined): string | undefined {
  const { name } = target.host;
  const placed = draft
    .differencesOf(name, 'file')
    .filter(({ item = '' }) => !change?.swap.files?.includes(item));
  if (placed.length > 0) {
    draft.add(name, { kind: 'place-files', files: itemsOf(placed) }, `Place ${itemsOf(placed).join(', ')}`, {
      differences: placed,
      group: 'hosts',
    });
  }
  planNodePreparation(draft, target, itemsOf(placed));
  const { binary = false, config, files = [] } = change?.swap ?? {};
  if (binary || config || files.length > 0) {
    const title = binary ? `Bring and verify k0s ${target.binary.version}` : 'Check the new configuration';
    draft.add(name, { kind: 'stage', binary, files }, title, { group: 'hosts' });
  }
  return draft.lastOn(target);
}

export function planChange(
  draft: Draft,
  change: Change,
  undo: Undo,
  placing: { after: After; group?: string; guards?: Guard[] },
): string {
  const { target, swap, differences } = change;
  const { host, facts, binary } = target;
  const from = currentVersion(facts);
  const upgrades = from !== binary.version;
  const givesUpPods = runsPods(facts.unit?.role ?? host.role) && !runsPods(host.role);
  const drain = (upgrades || givesUpPods) && canDrain(draft.declaration, target);
  const title = upgrades
    ? `Upgrade k0s from ${from} to ${binary.version}`
    : facts.process
      ? 'Restart k0s with the changes'
      : 'Start k0s with the changes';
  const harm = drain ? 'drain' : facts.process ? 'restart' : 'none';
  return draft.add(
    host.name,
    { kind: 'change', swap, undo, drain },
    drain ? `Drain, ${title.replace(/^./, (c) => c.toLowerCase())}, uncordon` : title,
    { ...placing, harm, differences },
  );
}

/** Pods need somewhere to go, and a dead kubelet would never confirm their eviction. */
export function canDrain({ cluster, live }: Declaration, { facts, nodeName }: Target): boolean {
  const nodes = live?.nodes ?? [];
  const node = nodes.find(({ metadata }) => metadata.name === nodeName);
  return cluster.options.drain.enabled && facts.process !== undefined && isReady(node) && nodes.length > 1;
}

/** Controllers go one at a time, those that are down first. Returns the last step. */
export function planControllerChanges(
  draft: Draft,
  changes: readonly Change[],
  up: After,
  staged: string | undefined,
): string | undefined {
  const serving = servingControllers(draft.declaration);
  const ordered = [...changes].sort(
    (a, b) => Number(a.target.facts.apiReady) - Number(b.target.facts.apiReady),
  );
  const crossing = ordered.filter(({ target }) => crossesEtcdMinor(target));
  const staysBehind = serving.some(
    (target) =>
      target.facts.etcdVersion?.startsWith('3.5.') && !crossing.some((change) => change.target === target),
  );
  let previous = planBackup(
    draft,
    ordered.some(({ target }) => changesMinor(target)),
    up,
    true,
  );

  for (const change of ordered) {
    const { target } = change;
    const last = change === crossing.at(-1) && !staysBehind;
    const undo =
      serving.length === 1 ? soleUndo(draft.declaration, target) : last ? 'while-etcd-unchanged' : 'files';
    previous = planChange(draft, change, undo, {
      after: [...up, staged, previous],
      guards: controllerGuards(draft),
    });
  }
  if (ordered.length > 0 && serving.length <= 2) {
    draft.notices.push(
      `With ${serving.length === 1 ? 'one controller' : 'two controllers'}, the API is away while one restarts.`,
    );
  }
  return previous;
}

export function controllerGuards({ declaration: { live, charts } }: Draft): Guard[] {
  return live?.charts.length || charts?.length ? ['helm-idle', 'quorum'] : ['quorum'];
}

/** Only a member with no peers may have its data rewound. */
export function soleUndo({ live, skipped }: Declaration, target: Target): Undo {
  const alone = (live?.members?.length ?? 1) === 1 && !skipped.some(({ host }) => isController(host.role));
  const newBinary = currentVersion(target.facts) !== target.binary.version;
  return alone && newBinary && target.facts.datastore ? 'datastore' : 'files';
}

export function planBackup(draft: Draft, needed: boolean, after: After, beside = false): string | undefined {
  const keepers = servingControllers(draft.declaration).filter(({ facts }) => facts.apiReady);
  const keeper = keepers.find(isStaying) ?? keepers[0];
  if (!needed || !keeper) return undefined;
  if (hasOutsideDatastore(keeper.facts.config)) {
    draft.notices.push('k0s cannot back up an outside datastore. Back it up yourself before you go on.');
    return undefined;
  }
  const taken = draft.steps.find(({ action }) => action.kind === 'backup');
  return (
    taken?.id ??
    draft.add(keeper.host.name, { kind: 'backup' }, 'Back the cluster up to /var/lib/k0sway/backups', {
      after,
      beside,
    })
  );
}

/** Workers go in a sliding window for each pool. Those that are down already take up part of it. */
export function workerWindow(draft: Draft, { host }: Target): string {
  const { cluster, live, targets, skipped } = draft.declaration;
  const group = host.pool ? `workers/${host.pool}` : 'workers';
  if (draft.capacity[group] !== undefined) return group;
  const inPool = (other: Target['host']): boolean =>
    other.role === 'worker' && other.pool === host.pool && !other.reset;
  const limit =
    (host.pool ? cluster.pools[host.pool]?.maxUnavailable : undefined) ?? cluster.options.maxUnavailable;
  const unready = new Set(live?.nodes.filter((node) => !isReady(node)).map(({ metadata }) => metadata.name));
  const down = targets.filter(
    (other) => inPool(other.host) && other.facts.process && unready.has(other.nodeName),
  );
  const dead = skipped.filter((other) => inPool(other.host) && other.selected);
  const room = windowSize(limit, cluster.hosts.filter(inPool).length) - dead.length;
  if (room <= 0) {
    const message = `With ${dead.map((other) => other.host.name).join(', ')} dead, maxUnavailable leaves no room to take another worker down.`;
    throw refusal(
      'max-unavailable',
      message,
      'Raise maxUnavailable, or remove the dead with `k0sway reset --host NAME --skip-unreachable`.',
    );
  }
  draft.capacity[group] = Math.max(1, room - down.length);
  return group;
}

export function windowSize(limit: MaxUnavailable, workers: number): number {
  return Math.max(1, 'count' in limit ? limit.count : Math.floor((workers * limit.percent) / 100));
}
