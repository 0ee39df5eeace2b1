import {
  type Datastore,
  datastoreOf,
  listAt,
  type Role,
  valueAt,
  type ValueMap,
  withValueAt,
} from '@k0sway/config';
import { type MaybeSensitive, reveal } from '@k0sway/secrets';

/** Arguments that k0s passes on unread, and that send a component to other data. */
const REDIRECTING: readonly (readonly [component: string, argument: string])[] = [
  ['spec.api', 'etcd-prefix'],
  ['spec.api', 'etcd-servers'],
  ['spec.api', 'etcd-servers-overrides'],
  ['spec.storage.etcd', 'data-dir'],
  ['spec.storage.etcd', 'wal-dir'],
  ['spec.storage.kine', 'table-name'],
];

interface Controller {
  config: ValueMap | undefined;
  role: Role;
  dataDir: string;
}

/** How the wanted configuration would look elsewhere for the cluster's objects. It holds no login. */
export function datastoreMoves(standing: Controller, wanted: Controller): string[] {
  const from = datastoreOf(standing.config, standing.role, standing.dataDir);
  const to = datastoreOf(wanted.config, wanted.role, wanted.dataDir);
  const moves = REDIRECTING.flatMap(([component, name]) => {
    const [before, after] = [standing, wanted].map(({ config }) => argumentOf(config, component, name));
    return before === after ? [] : `--${name} of ${component} cannot change`;
  });
  return isSame(from, to)
    ? moves
    : [`the datastore cannot go from ${describe(from)} to ${describe(to)}`, ...moves];
}

/** An outside etcd can gain and lose members. */
function isSame(a: Datastore, b: Datastore): boolean {
  if (a.kind !== 'external-etcd' || b.kind !== 'external-etcd') return describe(a) === describe(b);
  return a.prefix === b.prefix && a.endpoints.some((endpoint) => b.endpoints.includes(endpoint));
}

function describe(datastore: Datastore): string {
  switch (datastore.kind) {
    case 'etcd':
      return 'k0s’s own etcd';
    case 'sqlite':
      return `SQLite at ${datastore.path}`;
    case 'database':
      return datastore.address;
    case 'external-etcd':
      return `the etcd at ${datastore.endpoints.join(', ')} with the prefix "${datastore.prefix}"`;
  }
}

function argumentOf(config: ValueMap | undefined, component: string, name: string): string | undefined {
  const settings = valueAt(config, ...component.split('.'));
  const raw = listAt(settings, 'rawArgs').map((word) => reveal(word as MaybeSensitive));
  const [, inRaw] = new RegExp(`.*--${name}[= ](\\S*)`).exec(raw.join(' ')) ?? [];
  return inRaw ?? reveal((valueAt(settings, 'extraArgs', name) ?? '') as MaybeSensitive);
}

/** `k0s restore` knows nothing of `--single`, and follows no `--data-dir` to SQLite, so it is told the file. */
export function withSqliteNamed(config: ValueMap, path: string): ValueMap {
  const dataSource = `sqlite://file:${path.split('/').map(encodeURIComponent).join('/')}`;
  return withValueAt(config, ['spec', 'storage'], { type: 'kine', kine: { dataSource } });
}
