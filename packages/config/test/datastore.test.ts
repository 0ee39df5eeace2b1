import { expect, it } from 'vitest';
import { datastoreOf } from '../src/index.js';

const of = (dataSource: string) =>
  datastoreOf({ spec: { storage: { type: 'kine', kine: { dataSource } } } }, 'controller', '/data');

it.each([
  ['postgres://k0s:pw@db/prod?sslrootcert=/etc/ca.crt', 'postgres://db/prod'],
  ['postgresql://db/prod?user=k0s@server&password=a@b&search_path=k0s', 'postgres://db/prod search_path=k0s'],
  ['mysql://k0s:a?b/c@d@tcp(db:3306)/prod?tls=true', 'mysql://tcp(db:3306)/prod'],
])('knows %s by where its data lies, without its login', (source, address) => {
  expect(of(source)).toEqual({ kind: 'database', address });
});

it.each([
  ['sqlite:///srv/k0s.db?mode=rwc', '/srv/k0s.db'],
  ['sqlite://file:/srv/a%20b.db', '/srv/a b.db'],
  ['sqlite://own/k0s.db', '/data/own/k0s.db'],
  ['', '/var/lib/k0s/db/state.db'],
])('finds the SQLite file of "%s"', (source, path) => {
  expect(of(source)).toEqual({ kind: 'sqlite', path });
});
