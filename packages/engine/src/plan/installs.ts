import { isController, usesInternalEtcd } from '@k0sway/config';
import { itemsOf } from '../compare/difference.js';
import { compareFiles } from '../compare/files.js';
import type { Target } from '../declare/declaration.js';
import { futureControllers, isStaying, servingControllers } from '../declare/roster.js';
import { planBackup } from './backup.js';
import { followingNotices } from './balancing.js';
import type { After, Draft } from './draft.js';
import { planBringing, planPlacing } from './staging.js';
import type { Action, Guard } from './step.js';

interface Installs {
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
  const { declaration } = draft;
  const { targets, founder } = declaration;
  const fresh = targets.filter(({ intent }) => intent === 'install');
  if (fresh.length === 0) return { starts: [] };
  const controllers = fresh.filter((target) => isController(target.host.role) && target !== founder);
  const workers = fresh.filter(({ host }) => !isController(host.role));
  planReadying(draft, fresh, [...controllers, ...workers]);

  const api = founder && planFounding(draft, founder);
  let previous = api ?? planGrowth(draft, controllers, after);
  const starts: string[] = [];
  for (const controller of controllers) {
    previous = planJoin(draft, controller, [...after, previous]);
    starts.push(previous);
  }
  // Workers must not come to follow a controller that is on its way out.
  const sponsor = api ?? (servingControllers(declaration).some(isStaying) ? undefined : starts[0]);
  for (const worker of workers) starts.push(planJoin(draft, worker, [...after, sponsor]));
  if (workers.length > 0) draft.notices.push(...followingNotices(declaration));
  return { api, controllers: previous, starts };
}

/** All that comes before k0s is started. `joining` are the fresh hosts but the founder, in their order. */
function planReadying(draft: Draft, fresh: readonly Target[], joining: readonly Target[]): void {
  const { founder } = draft.declaration;
  const vetted = founder && planBringing(draft, founder);
  // The founder has the network to itself for its download, and the others fetch theirs while it starts.
  const bring = (target: Target, turn: string | undefined): string =>
    planBringing(draft, target, target.binary.artifact?.origin.from === 'host' ? [turn] : []);

  // A firewall that we manage has to be open before its ports are tried.
  const walled = fresh.filter(({ firewall }) => firewall);
  for (const target of walled) {
    if (target !== founder) bring(target, vetted);
    planFiles(draft, target, [vetted]);
  }
  const ports = planPortCheck(draft, fresh);

  if (founder && !founder.firewall) planFiles(draft, founder, [ports]);
  // Hosts may share their hardware, so the founder's install goes first, unless slow work comes before it.
  const isQuick = founder && walled.length === 0 && draft.lastOn(founder) === vetted;
  const installed = founder && planPreparation(draft, founder, [ports]);
  for (const target of joining) {
    if (!target.firewall) {
      bring(target, isQuick ? installed : vetted);
      planFiles(draft, target, [ports, vetted]);
    }
    planPreparation(draft, target, [ports, installed]);
  }
}

function planPortCheck(draft: Draft, fresh: readonly Target[]): string | undefined {
  const { declaration } = draft;
  if (declaration.cluster.hosts.length <= 1 || futureControllers(declaration).length === 0) return undefined;
  const action: Action = { kind: 'check-ports', hosts: fresh.map(({ host }) => host.name) };
  return draft.add(undefined, action, 'Check the ports between hosts', {
    after: draft.idsOf('prepare-node'),
  });
}

function planFiles(draft: Draft, target: Target, after: After): void {
  draft.hook(target, 'install', 'before', after);
  planPlacing(draft, target, itemsOf(compareFiles(target)), { after });
}

function planPreparation(draft: Draft, { host }: Target, after: After): string {
  return draft.add(host.name, { kind: 'prepare' }, `Install k0s as a ${host.role}`, {
    after,
    group: 'hosts',
    differences: draft.differencesOf(host.name, 'host'),
  });
}

function planFounding(draft: Draft, founder: Target): string {
  const { name } = founder.host;
  const { restoring } = draft.options;
  if (restoring) draft.add(name, { kind: 'restore' }, 'Restore the backup');
  const title = restoring ? 'Start k0s from the backup' : 'Start k0s and found the cluster';
  const started = draft.add(name, { kind: 'start', mode: 'found' }, title);
  const serving = restoring
    ? draft.add(name, { kind: 'free-leases' }, 'Free the old leaders’ leases')
    : started;
  draft.hook(founder, 'install', 'after');
  return serving;
}

function planJoin(draft: Draft, target: Target, after: After): string {
  const { name, role, node } = target.host;
  const given = draft.declaration.cluster.k0s.joinToken ?? node?.join;
  const title = given ? 'Join with the given credentials' : 'Join with a short-lived token';
  const guards: Guard[] | undefined = isController(role) ? ['quorum'] : undefined;
  const started = draft.add(name, { kind: 'start', mode: 'join' }, title, { after, guards });
  draft.hook(target, 'install', 'after');
  return started;
}

/** A second etcd member counts towards the quorum before it has started. */
function planGrowth(draft: Draft, joining: readonly Target[], after: After): string | undefined {
  const [sole, ...others] = servingControllers(draft.declaration);
  if (!sole || others.length > 0 || joining.length === 0) return undefined;
  if (!usesInternalEtcd(sole.config, sole.host.role)) return undefined;
  draft.notices.push(
    'Growing from one controller to two suspends etcd’s quorum, and the API with it, for some seconds.',
  );
  return planBackup(draft, { after });
}
