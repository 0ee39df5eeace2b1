import { isController, usesInternalEtcd, valueAt } from '@k0sway/config';
import { compareFile } from '../compare/host.js';
import { futureControllers, isStaying, servingControllers } from '../compare/membership.js';
import type { Target } from '../declare/declaration.js';
import { externalServer } from '../declare/endpoints.js';
import { itemsOf, planBackup } from './changes.js';
import type { After, Draft } from './draft.js';
import { planNodePreparation } from './node.js';

export function planBringing(draft: Draft, target: Target, after?: After): string {
  const { host, facts, binary } = target;
  const brings = binary.sha256 !== facts.binary?.sha256;
  const title = `${brings ? 'Bring and verify' : 'Check'} k0s ${binary.version ?? binary.artifact?.name}`;
  return draft.add(host.name, { kind: 'stage', binary: brings, files: [] }, title, { after, group: 'hosts' });
}

export interface Installs {
  /** After this step the API answers, and every new controller has joined. */
  controllers?: string;
  /** After this one the API answers. */
  api?: string;
  starts: string[];
}

/**
 * Every new host is made ready at once. The founder starts first, further controllers join singly, and workers
 * join beside them. `after` holds the joins back.
 */
export function planInstalls(draft: Draft, after: After): Installs {
  const { targets, founder, cluster } = draft.declaration;
  const fresh = targets.filter(({ intent }) => intent === 'install');
  const controllers = fresh.filter((target) => isController(target.host.role) && target !== founder);
  const workers = fresh.filter(({ host }) => !isController(host.role));
  if (fresh.length === 0) return { starts: [] };

  const ordered = [...(founder ? [founder] : []), ...controllers, ...workers];
  // The founder has the network to itself for its download, and the others fetch theirs while it starts.
  const vetted = founder && planBringing(draft, founder);
  for (const target of [...controllers, ...workers]) {
    planBringing(draft, target, [target.binary.artifact?.origin.from === 'host' ? vetted : undefined]);
  }
  // A firewall that we manage has to be open before its ports are tried.
  const early = ordered.filter(({ firewall }) => firewall);
  for (const target of early) planFiles(draft, target, [vetted]);
  const opened = draft.steps.filter(({ action }) => action.kind === 'prepare-node').map(({ id }) => id);
  const ports =
    cluster.hosts.length > 1 && futureControllers(draft.declaration).length > 0
      ? draft.add(
          undefined,
          { kind: 'check-ports', hosts: fresh.map(({ host }) => host.name) },
          'Check the ports between hosts',
          { after: opened },
        )
      : undefined;
  for (const target of ordered) {
    if (!target.firewall) planFiles(draft, target, [ports, vetted]);
    planPreparation(draft, target, [ports, vetted]);
  }

  if (founder && draft.options.restoring)
    draft.add(founder.host.name, { kind: 'restore' }, 'Restore the backup');
  const api = founder && planStart(draft, founder, 'found', []);
  let previous = api ?? planGrowth(draft, controllers, after);
  const starts = controllers.map(
    (target) => (previous = planStart(draft, target, 'join', [...after, previous])),
  );
  // Workers must not come to follow a controller that is on its way out.
  const sponsor = api ?? (servingControllers(draft.declaration).some(isStaying) ? undefined : starts[0]);
  starts.push(...workers.map((target) => planStart(draft, target, 'join', [...after, sponsor])));
  noteFollowing(draft, workers);
  return { api, controllers: previous, starts };
}

function planFiles(draft: Draft, target: Target, after: After): void {
  const { host } = target;
  const files = target.files.flatMap((file) => compareFile(target, file));
  draft.hook(target, 'install', 'before', after);
  if (files.length > 0) {
    draft.add(
      host.name,
      { kind: 'place-files', files: itemsOf(files) },
      `Place ${itemsOf(files).join(', ')}`,
      { after, group: 'hosts' },
    );
  }
  planNodePreparation(draft, target, itemsOf(files), after);
}

function planPreparation(draft: Draft, { host, privateAddresses }: Target, after: After): void {
  const title = `Install k0s as a ${host.role}${privateAddresses.length > 0 ? ` on ${privateAddresses.join(' and ')}` : ''}`;
  draft.add(host.name, { kind: 'prepare' }, title, {
    after,
    group: 'hosts',
    differences: draft.differencesOf(host.name, 'host'),
  });
}

function planStart(draft: Draft, target: Target, mode: 'found' | 'join', after: After): string {
  const { host } = target;
  const titles = {
    found: draft.options.restoring ? 'Start k0s from the backup' : 'Start k0s and found the cluster',
    join:
      draft.declaration.cluster.k0s.joinToken || host.node?.join
        ? 'Join with the given credentials'
        : 'Join with a short-lived token',
  };
  const guards = mode === 'join' && isController(host.role) ? (['quorum'] as const) : undefined;
  const id = draft.add(host.name, { kind: 'start', mode }, titles[mode], { after, guards });
  draft.hook(target, 'install', 'after');
  return id;
}

/** A second etcd member counts towards the quorum before it has started. */
function planGrowth(draft: Draft, joining: readonly Target[], after: After): string | undefined {
  const [sole, ...others] = servingControllers(draft.declaration);
  if (!sole || others.length > 0 || joining.length === 0 || !usesInternalEtcd(sole.config, sole.host.role))
    return undefined;
  draft.notices.push(
    'Growing from one controller to two suspends etcd’s quorum, and the API with it, for some seconds.',
  );
  return planBackup(draft, true, after);
}

function noteFollowing(draft: Draft, workers: readonly Target[]): void {
  const { config } = draft.declaration;
  const [first, second] = futureControllers(draft.declaration);
  const balanced =
    externalServer(config) ?? valueAt(config, 'spec', 'network', 'nodeLocalLoadBalancing', 'enabled');
  if (!first || !second || workers.length === 0 || balanced) return;
  draft.notices.push(
    `With no load balancer, new workers follow ${first.host.name} alone. Set spec.api.externalAddress or nodeLocalLoadBalancing to spread them.`,
  );
}
