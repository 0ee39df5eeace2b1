import { type Cluster, datastoreOf, parseK0sConfig } from '@k0sway/config';
import { chartsOf } from '../declare/charts.js';
import { withoutAddresses } from '../declare/k0s-config.js';
import { servingControllers } from '../declare/roster.js';
import { refusal } from '../errors.js';
import type { Planned } from '../loop/survey.js';
import { clusterId } from '../observe/cluster-id.js';
import { type ArchiveContents, inspectArchive, openArchive } from '../run/archive.js';
import { withSession } from '../session.js';
import { applyIn, type ApplyOptions, type ApplyResult } from './apply.js';

export interface RestoreOptions extends Omit<ApplyOptions, 'scope' | 'hosts' | 'pool'> {
  /** A `k0s backup` archive, plain or encrypted with age. */
  from: string;
  /** The age identity that opens it. Defaults to the vault's own. */
  identityFile?: string;
}

/** Destructive. Founds the cluster from a backup on empty controllers, then applies the rest of the file. */
export async function restore(cluster: Cluster, options: RestoreOptions): Promise<ApplyResult> {
  const source = { path: options.from, identityFile: options.identityFile, env: options.env };
  const stacks = cluster.stacks.map(({ name }) => name);
  const contents = await inspectArchive(await openArchive(source), options.from, stacks);
  const restoreFrom = { ...source, contents };
  const config = contents.config && withoutAddresses(parseK0sConfig(contents.config.reveal()));
  const charts = [...new Set([...contents.charts, ...chartsOf(config).map(({ name }) => name)])];
  const restoring = { cluster: clusterId(contents.caCertificate), config, charts };
  return withSession(cluster, options, (session) =>
    applyIn(session, {
      ...options,
      scope: 'all',
      restoreFrom,
      restoring,
      check: (planned) => requireEmpty(planned, contents),
    }),
  );
}

function requireEmpty({ declaration }: Planned, { datastore }: ArchiveContents): void {
  const { founder } = declaration;
  if (!founder) {
    const names = servingControllers(declaration).map(({ host }) => host.name);
    const message = `A backup can only found a cluster, and this one lives on ${names.join(', ')}. Its newer objects would stay.`;
    throw refusal(
      'cluster-exists',
      message,
      'Empty the controllers with `k0sway reset` first. To finish a restore, run `k0sway apply`.',
    );
  }
  if (datastoreOf(founder.config, founder.host.role).kind !== (datastore === 'etcd' ? 'etcd' : 'sqlite')) {
    throw refusal(
      'wrong-datastore',
      `The backup is of ${datastore}, which the file does not use.`,
      'Set spec.storage as it was.',
    );
  }
}
