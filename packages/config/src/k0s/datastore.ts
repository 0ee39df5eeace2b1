import { isSensitive, reveal } from '@k0sway/secrets';
import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import type { ValueMap, Role, Value } from '../cluster.js';
import { valueAt, listAt } from '../value.js';
import { DEFAULT_PATHS } from './defaults.js';

/** Where a controller keeps the cluster's objects. */
export type Datastore =
  | { kind: 'etcd' }
  | { kind: 'sqlite'; path: string }
  | { kind: 'external-etcd'; endpoints: readonly string[]; prefix: string }
  /** `address` is the data source without its login. */
  | { kind: 'database'; address: string };

/** Of a data source's parameters, those that choose the data. The others tune the connection. */
const CHOOSES_DATA = /^(bucket|database|dbname|host|options|port|search_path)=/;

/** As k0s reads its configuration. A single node uses kine only while it says nothing of its storage. */
export function datastoreOf(
  config: ValueMap | undefined,
  role: Role,
  dataDir: string = DEFAULT_PATHS.dataDir,
): Datastore {
  const storage = valueAt(config, 'spec', 'storage');
  const type = valueAt(storage, 'type') || (role === 'single' && !storage ? 'kine' : 'etcd');
  if (type === 'kine') return kineStore(textOf(valueAt(storage, 'kine', 'dataSource')), role, dataDir);
  const external = valueAt(storage, 'etcd', 'externalCluster');
  if (!external) return { kind: 'etcd' };
  const endpoints = listAt(external, 'endpoints').map(textOf);
  return { kind: 'external-etcd', endpoints, prefix: textOf(valueAt(external, 'etcdPrefix')) };
}

/** Whether the controllers run etcd themselves. */
export function usesInternalEtcd(config: ValueMap | undefined, role: Role): boolean {
  return datastoreOf(config, role).kind === 'etcd';
}

function kineStore(source: string, role: Role, dataDir: string): Datastore {
  // k0s follows --data-dir here on a single node alone.
  if (!source)
    return { kind: 'sqlite', path: `${role === 'single' ? dataDir : DEFAULT_PATHS.dataDir}/db/state.db` };
  const [backend = '', ...rest] = source.split('://');
  const name = rest.join('://');
  if (backend === 'sqlite') {
    const [file = ''] = name.split('?');
    return {
      kind: 'sqlite',
      path: posix.resolve(dataDir, file.startsWith('file:') ? unescape(file.slice(5)) : file),
    };
  }
  // MySQL's password may hold a question mark, and the others' query may hold a slash.
  const mark = `${name}?`.indexOf('?', backend === 'mysql' ? name.lastIndexOf('/') : 0);
  const place = name.slice(0, mark).replace(/^.*@/s, '');
  const chosen = name
    .slice(mark + 1)
    .split('&')
    .filter((parameter) => CHOOSES_DATA.test(parameter));
  return {
    kind: 'database',
    address: [`${backend.replace(/^postgresql$/, 'postgres')}://${place}`, ...chosen.sort()].join(' '),
  };
}

function textOf(value: Value | undefined): string {
  return typeof value === 'string' || isSensitive(value) ? reveal(value) : '';
}
