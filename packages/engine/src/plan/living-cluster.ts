import { runsPods } from '@k0sway/config';
import { futureControllers, isFresh } from '../declare/roster.js';
import { planAddOns, planChartInputs } from './add-ons.js';
import type { After, Draft } from './draft.js';
import { planInstalls } from './installs.js';
import { requireDrainsConnected, requireWorkersFollow } from './port-change.js';
import { planRemovals, planStaleMembers } from './removals.js';
import { Upkeep } from './upkeep.js';

/** Controllers before workers, arrivals before departures. Nothing waits for more than it needs. */
export function planLivingCluster(draft: Draft): void {
  const upkeep = new Upkeep(draft);
  const cleared = planStaleMembers(draft);
  // A chart may start to install as soon as one controller has it, and the next restart waits for that to end.
  const inputs = draft.declaration.live && planChartInputs(draft, [cleared]);
  const controllers = upkeep.planControllers([cleared, inputs]);
  const installs = planInstalls(draft, [controllers]);
  const workers = upkeep.planWorkers([installs.api], [controllers, installs.controllers]);
  planMarks(draft, [controllers, installs.api]);
  const back = planAwaitingRebuilt(draft);
  const hostsDone = draft.checkpoint('hosts-done', 'Every host is as declared', [
    controllers,
    installs.api,
    ...installs.starts,
    ...workers,
    ...back,
  ]);

  const addOns = planAddOns(draft, [controllers, installs.controllers], [hostsDone]);
  upkeep.planTidying(addOns);
  // A controller leaves only once those that stay hold everything that it does.
  planRemovals(draft, [hostsDone, ...draft.idsOf('write-stack')]);
  planRevoking(draft, installs.starts);
  requireWorkersFollow(draft);
  requireDrainsConnected(draft);
}

/** One step for all nodes, so that those with the same marks share a call. */
function planMarks(draft: Draft, api: After): void {
  const differences = draft.differences.filter(({ subject }) => subject === 'node-marks');
  const hosts = new Set(differences.flatMap(({ host }) => host ?? []));
  if (hosts.size === 0) return;
  const joining = draft.declaration.targets.filter(
    (target) => hosts.has(target.host.name) && isFresh(target),
  );
  const after = [...api, ...joining.map((target) => draft.lastOn(target))];
  const title = 'Set the labels, annotations and taints of nodes';
  draft.add(undefined, { kind: 'mark-nodes', hosts: [...hosts] }, title, { after, differences });
}

/** The next workers are rebuilt only once the last are back. */
function planAwaitingRebuilt(draft: Draft): string[] {
  const { targets } = draft.declaration;
  if (!hasApi(draft) || !targets.some(({ intent }) => intent === 'rebuild')) return [];
  return targets
    .filter(({ intent, host }) => intent === 'install' && runsPods(host.role))
    .map(({ host }) => draft.add(host.name, { kind: 'await-node' }, 'Wait until it is Ready'));
}

function planRevoking(draft: Draft, joins: readonly string[]): void {
  const leftovers = draft.differencesOf(undefined, 'token');
  const issues = joins.length > 0 && hasApi(draft);
  if (leftovers.length === 0 && !issues) return;
  draft.add(undefined, { kind: 'revoke-tokens' }, 'Revoke the join tokens', {
    after: joins,
    always: true,
    differences: leftovers,
  });
}

/** False for workers whose control plane is not in the file. */
function hasApi({ declaration }: Draft): boolean {
  return futureControllers(declaration).length > 0;
}
