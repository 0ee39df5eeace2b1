import type { Target } from '../declare/declaration.js';
import { directServer, serverForWorkers } from '../declare/endpoints.js';
import { changesApiPort, isGoing, servingControllers } from '../declare/roster.js';
import { refusal } from '../errors.js';
import { holdsControllerRole } from '../observe/state.js';
import type { Change } from './change.js';
import { mustWait } from './deferral.js';
import type { Draft } from './draft.js';
import type { Step } from './step.js';
import { canDrain } from './workers.js';

/** The controller that gets a new port first, and takes the workers over while the others still serve the old one. */
export function portPioneer({ declaration }: Draft, workers: readonly Change[]): Target | undefined {
  const serving = servingControllers(declaration);
  const servers = new Set(workers.map(({ swap }) => swap.server));
  const pioneer = serving.find((controller) => servers.has(directServer(controller)));
  return serving.some((other) => other !== pioneer && changesApiPort(other)) ? pioneer : undefined;
}

/** A worker that has to wait for its window must not lose its API server meanwhile. */
export function requireWorkersFollow(draft: Draft): void {
  const { cluster, targets, now } = draft.declaration;
  const closing = new Set(targets.filter(changesApiPort).map(({ host }) => host.name));
  if (closing.size === 0 || draft.options.ignoreWindow) return;
  const hosts = new Map(cluster.hosts.map((host) => [host.name, host]));
  const waits = (step: Step): boolean => mustWait(cluster, (name) => hosts.get(name), step, now);
  if (
    draft.steps.every((step) => step.action.kind !== 'change' || !closing.has(step.host ?? '') || waits(step))
  )
    return;
  const stranded = draft.steps.find(
    (step) => step.action.kind === 'change' && step.action.swap.server && waits(step),
  );
  if (!stranded) return;
  const message = 'would be cut off by the API’s new port until its maintenance window opens.';
  throw refusal(
    'stranded-worker',
    message,
    'Apply within its window, or with --ignore-window.',
    stranded.host,
  );
}

/** Removals come last, and a kubelet that has lost its API server confirms no eviction. */
export function requireDrainsConnected(draft: Draft): void {
  const { targets } = draft.declaration;
  const moving = targets.find((target) => changesApiPort(target) && !isGoing(target));
  if (!moving) return;
  const { port } = new URL(serverForWorkers({ ...moving, config: moving.facts.config }));
  if (port === new URL(serverForWorkers(moving)).port) return;
  const stranded = targets.find((target) => {
    const { kubeletServer } = target.facts;
    const isCutOff = kubeletServer !== undefined && new URL(kubeletServer).port === port;
    return isGoing(target) && !holdsControllerRole(target.facts) && isCutOff && canDrain(draft, target);
  });
  if (!stranded) return;
  throw refusal(
    'stranded-worker',
    'would be cut off by the API’s new port before it is drained.',
    'Remove or rebuild it first, and change the port in a run of its own.',
    stranded.host.name,
  );
}
