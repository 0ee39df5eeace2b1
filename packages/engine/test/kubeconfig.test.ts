import { Sensitive } from '@k0sway/secrets';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { mergeKubeconfig } from '../src/kube/kubeconfig.js';

function kubeconfig(
  name: string,
  { server = `https://${name}`, ca = `ca-${name}`, key = `key-${name}` } = {},
) {
  return stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server, 'certificate-authority-data': ca } }],
    users: [{ name: 'admin', user: { 'client-key-data': key } }],
    contexts: [{ name, context: { cluster: name, user: 'admin' } }],
    'current-context': name,
  });
}

const merge = (existing: string, ours = kubeconfig('prod')) =>
  mergeKubeconfig(existing, new Sensitive(ours), 'config').reveal();

test.each(['', 'clusters: null\nusers: []\ncurrent-context: ""\n'])(
  '%j becomes a whole kubeconfig',
  (empty) => {
    expect(parse(merge(empty))).toMatchObject({
      kind: 'Config',
      'current-context': 'prod',
      clusters: [{ name: 'prod' }],
      users: [{ name: 'admin@prod' }],
      contexts: [{ context: { cluster: 'prod', user: 'admin@prod' } }],
    });
  },
);

test("another cluster's entries, comments and current context stay", () => {
  const merged = merge(`# mine\n${kubeconfig('lab')}`);
  const before = parse(kubeconfig('lab'));
  expect(merged).toContain('# mine');
  expect(parse(merged)).toMatchObject({
    'current-context': 'lab',
    clusters: [...before.clusters, { name: 'prod' }],
    users: [...before.users, { name: 'admin@prod' }],
    contexts: [...before.contexts, { name: 'prod' }],
  });
  expect(merge(merged)).toBe(merged);
});

test.each([{ server: 'https://moved' }, { ca: 'rebuilt' }])('our entries are renewed after %j', (change) => {
  const existing = parse(merge(''));
  existing.contexts[0].context.namespace = 'chosen';
  expect(parse(merge(stringify(existing), kubeconfig('prod', { ...change, key: 'new' })))).toMatchObject({
    users: [{ user: { 'client-key-data': 'new' } }],
    contexts: [{ context: { namespace: 'chosen' } }],
  });
});

test('another cluster of the same name is not overwritten', () => {
  const other = kubeconfig('prod', { server: 'https://other', ca: 'other' });
  expect(() => merge(other)).toThrow(expect.objectContaining({ code: 'kubeconfig-clash' }));
});

test.each(['- a list', 'a: 1\nusers: [private'])('%j is refused by line, and not quoted', (text) => {
  expect(() => merge(text)).toThrow(/^config:\d: this is not a kubeconfig, and was left as it is\.$/);
});
