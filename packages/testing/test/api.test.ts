import { PassThrough } from 'node:stream';
import { describe, expect, it } from 'vitest';
import { checkToken } from '../src/stand-in/api/access.js';
import { locate, perform } from '../src/stand-in/api/rest.js';
import { matchesSelector } from '../src/stand-in/api/selector.js';
import type { Store } from '../src/stand-in/api/store.js';
import { watch } from '../src/stand-in/api/watch.js';
import { configMap, newStore } from './cluster.js';

const MAPS = '/api/v1/namespaces/default/configmaps';
const at = (store: Store, path: string) => locate(store, new URL(path, 'https://api'));
const request = async (store: Store, method: string, path: string, body?: object) =>
  perform(store, method, at(store, path), body);

describe("the stand-in's API", () => {
  it('creates, patches and deletes', async () => {
    const store = await newStore();
    await request(store, 'POST', MAPS, configMap('a', { x: '1', y: '2' }));
    await expect(request(store, 'POST', MAPS, configMap('a'))).rejects.toMatchObject({
      reason: 'AlreadyExists',
    });
    expect(await request(store, 'PATCH', `${MAPS}/a`, { data: { x: null } })).toHaveProperty('data', {
      y: '2',
    });
    const stale = { metadata: { resourceVersion: '1' } };
    await expect(request(store, 'PATCH', `${MAPS}/a`, stale)).rejects.toMatchObject({ reason: 'Conflict' });
    await request(store, 'DELETE', `${MAPS}/a`);
    await expect(request(store, 'GET', `${MAPS}/a`)).rejects.toThrow('configmaps "a" not found');
  });

  it('needs the namespace and the kind to exist', async () => {
    const store = await newStore();
    await expect(
      request(store, 'POST', '/api/v1/namespaces/none/configmaps', configMap('a')),
    ).rejects.toThrow('namespaces "none" not found');
    await expect(request(store, 'GET', '/apis/a.b/v1/things')).rejects.toThrow('could not find');
    await request(store, 'POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
      metadata: { name: 'things.a.b' },
      spec: { group: 'a.b', names: { kind: 'Thing', plural: 'things' }, versions: [{ name: 'v1' }] },
    });
    expect(await request(store, 'GET', '/apis/a.b/v1/things')).toMatchObject({
      kind: 'ThingList',
      items: [],
    });
  });

  it('streams the changes after a revision', async () => {
    const store = await newStore();
    const { metadata } = await store.upsert(configMap('old'));
    const output = new PassThrough({ encoding: 'utf8' });
    watch(store, at(store, `${MAPS}?resourceVersion=${metadata.resourceVersion}`), output);
    await store.upsert(configMap('new'));
    await store.upsert(configMap('new', { a: 'b' }));
    await store.delete(configMap('old'));
    const events = output.read().trim().split('\n').map(JSON.parse);
    output.destroy();
    expect(events.map(({ type, object }) => `${type} ${object.metadata.name}`)).toEqual([
      'ADDED new',
      'MODIFIED new',
      'DELETED old',
    ]);
  });

  it.each([
    ['', true],
    ['a', true],
    ['!a', false],
    ['a=1,b!=1', true],
    ['a=1,c', false],
    ['a==1,b in (1, 2)', true],
    ['b notin (2)', false],
  ])('selects by "%s"', (selector, expected) => {
    expect(matchesSelector(selector, (key) => ({ a: '1', b: '2' })[key])).toBe(expected);
  });

  it('accepts a token only with its secret and usage, until it expires or is deleted', async () => {
    const store = await newStore();
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      type: 'bootstrap.kubernetes.io/token',
      metadata: { name: 'bootstrap-token-abcdef', namespace: 'kube-system' },
      stringData: { 'token-id': 'abcdef', 'token-secret': 'x'.repeat(16), 'usage-controller-join': 'true' },
    };
    const bearer = `Bearer abcdef.${'x'.repeat(16)}`;
    await store.upsert(secret);
    expect(() => checkToken(store, bearer, 'controller-join')).not.toThrow();
    expect(() => checkToken(store, bearer, 'authentication')).toThrow('Unauthorized');
    expect(() => checkToken(store, bearer.replace(/x$/, 'y'), 'controller-join')).toThrow('Unauthorized');
    await store.patch(secret, { stringData: { expiration: '2020-01-01T00:00:00Z' } });
    expect(() => checkToken(store, bearer, 'controller-join')).toThrow('Unauthorized');
    await store.delete(secret);
    expect(() => checkToken(store, bearer, 'controller-join')).toThrow('Unauthorized');
  });
});
