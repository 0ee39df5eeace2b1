import type { Cluster } from '@k0sway/config';
import { selectHosts } from '../host/select.js';
import type { ConsentOptions } from '../loop/consent.js';
import { converge, type Convergence } from '../loop/converge.js';
import type { RunReport } from '../loop/outcome.js';
import { awaitReadiness } from '../report/await-readiness.js';
import type { Readiness } from '../report/readiness.js';
import { runHooksOn } from '../run/steps/hooks.js';
import { type EngineOptions, type Session, withSession } from '../session.js';
import type { PlanOptions } from './plan.js';
import { renderIn } from './render.js';

export interface ApplyOptions extends PlanOptions, ConsentOptions {}

export interface ApplyResult extends RunReport {
  /** Absent when the run did not wait. */
  ready?: boolean;
  readiness?: Readiness;
}

/** Destructive. Makes the hosts match the file, or one part of it, and waits until the cluster is ready. */
export function apply(cluster: Cluster, options: ApplyOptions = {}): Promise<ApplyResult> {
  return withSession(cluster, options, (session) =>
    applyIn(session, { ...options, scope: options.scope ?? 'all' }),
  );
}

export async function applyIn(session: Session, options: Convergence & EngineOptions): Promise<ApplyResult> {
  const { cluster } = session;
  const hooked =
    options.scope === 'all'
      ? selectHosts(cluster, options).filter(({ hooks }) => hooks.connect ?? hooks.apply)
      : [];
  const runFirstHooks = async (): Promise<void> => {
    await runHooksOn(session, hooked, 'connect', 'after');
    await runHooksOn(session, hooked, 'apply', 'before');
  };
  const beforeSteps = hooked.length > 0 ? runFirstHooks : undefined;
  const { report, last } = await converge(session, { ...options, beforeSteps });
  const waits =
    cluster.options.wait.enabled &&
    !options.detach &&
    options.scope !== 'manifests' &&
    options.scope !== 'helm';
  const [readiness] = await Promise.all([
    waits
      ? awaitReadiness(session, last.observation, { ...options, timeoutMs: cluster.options.wait.timeoutMs })
      : undefined,
    report.changed && renderIn(session),
  ]);
  await runHooksOn(
    session,
    hooked.filter(({ reset }) => !reset),
    'apply',
    'after',
  );
  return { ...report, ready: readiness?.ready, readiness };
}

type PartOptions = Omit<ApplyOptions, 'scope'>;

/** Destructive. Installs k0s on the hosts that lack it, and leaves the others alone. */
export function install(cluster: Cluster, options: PartOptions = {}): Promise<ApplyResult> {
  return apply(cluster, { ...options, scope: 'install' });
}

/** Destructive. Brings the installed hosts to the file's version, and changes nothing else. */
export function upgrade(cluster: Cluster, options: PartOptions = {}): Promise<ApplyResult> {
  return apply(cluster, { ...options, scope: 'upgrade' });
}

/** Destructive. Brings the manifest stacks to the file's, and prunes what has left them. */
export function applyManifests(cluster: Cluster, options: PartOptions = {}): Promise<ApplyResult> {
  return apply(cluster, { ...options, scope: 'manifests' });
}

/** Destructive. Brings the Helm repositories and charts to the file's. */
export function applyHelm(cluster: Cluster, options: PartOptions = {}): Promise<ApplyResult> {
  return apply(cluster, { ...options, scope: 'helm' });
}
