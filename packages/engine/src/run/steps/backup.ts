import { datastoreOf, k0sConfigText } from '@k0sway/config';
import { DAY_MS } from '../../host/shell.js';
import type { KubeObject } from '../../kube/objects.js';
import { PATHS } from '../../kube/paths.js';
import { openArchive, withConfig } from '../archive.js';
import { installVariables, type Run, type StepOf } from '../context.js';
import { withSqliteNamed } from '../../declare/datastore.js';

const SAFETY_BACKUPS_KEPT = 3;

export async function keepBackup(run: Run, step: StepOf<'backup'>): Promise<void> {
  const target = run.target(step.host);
  const variables = { ...installVariables(target), PREFIX: 'before-change', KEEP: SAFETY_BACKUPS_KEPT };
  const { stdout } = await run
    .shell(target)
    .run('keep-backup', variables, { timeoutMs: DAY_MS, signal: run.signal });
  run.session.emit({ type: 'notice', message: `${step.host}: the cluster is backed up in ${stdout}.` });
}

export async function restore(run: Run, { host }: StepOf<'restore'>): Promise<void> {
  const target = run.target(host);
  const { restoreFrom } = run.inputs;
  if (!restoreFrom) return;
  const { config = {}, install } = target;
  const datastore = datastoreOf(config, target.host.role, install.paths.dataDir);
  const sqlite = datastore.kind === 'sqlite' ? datastore.path : undefined;
  const told = sqlite ? withSqliteNamed(config, sqlite) : config;
  const stdin = withConfig(await openArchive(restoreFrom), k0sConfigText(told));
  const variables = {
    ...installVariables(target),
    SQLITE: sqlite,
    DATASTORE_BYTES: restoreFrom.contents?.datastoreBytes,
  };
  await run.shell(target).run('restore', variables, { stdin, timeoutMs: DAY_MS });
}

/**
 * The backup's leaders are gone, but a successor would wait out their leases: a minute for k0s's add-ons, and 15
 * seconds for the approval of a worker. No other controller has joined yet, so no two can come to lead.
 */
export async function freeLeases({ api }: Run): Promise<void> {
  const ofK0s = PATHS.leases('kube-node-lease');
  const leases = await api.get<{ items: (KubeObject & { spec?: { holderIdentity?: string } })[] }>(ofK0s);
  // A node's own lease bears its name twice.
  const stale = (leases?.items ?? [])
    .filter(({ metadata: { name }, spec }) => name.startsWith('k0s-') && spec?.holderIdentity !== name)
    .map(({ metadata }) => `${ofK0s}/${metadata.name}`);
  const ofKubernetes = ['kube-controller-manager', 'kube-scheduler'].map(
    (name) => `${PATHS.leases('kube-system')}/${name}`,
  );
  await Promise.all([...stale, ...ofKubernetes].map((path) => api.delete(path)));
}
