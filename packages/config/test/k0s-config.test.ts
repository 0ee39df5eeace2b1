import { isSensitive } from '@k0sway/secrets';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  k0sConfigText,
  networkProblems,
  parseK0sConfig,
  renderK0sConfig,
  valueAt,
  type ValueMap,
} from '../src/index.js';
import { SEEDED } from './support.js';

const text = (config: ValueMap) => k0sConfigText(config).reveal();

describe('renderK0sConfig', () => {
  const derived = { apiAddress: '10.0.0.1', peerAddress: '10.0.0.1', sans: ['b', 'a'] };

  it('fills in what is derived, and passes the rest through', () => {
    const base = {
      spec: { api: { address: '10.0.0.9', sans: ['c', 'a'] }, future: { a: [1] }, network: null },
    };
    expect(renderK0sConfig(base, 'controller', derived)).toEqual({
      apiVersion: 'k0s.k0sproject.io/v1beta1',
      kind: 'ClusterConfig',
      metadata: { name: 'k0s' },
      spec: {
        api: { address: '10.0.0.9', sans: ['a', 'b', 'c'] },
        future: { a: [1] },
        storage: { etcd: { peerAddress: '10.0.0.1' } },
      },
    });
  });

  it.each([
    ['single', {}],
    ['controller', { type: 'kine' }],
    ['controller', { etcd: { externalCluster: { endpoints: ['x'] } } }],
  ] as const)('gives no peer address to a %s with storage %j', (role, storage) => {
    expect(valueAt(renderK0sConfig({ spec: { storage } }, role, derived), 'spec', 'storage')).toEqual(
      storage,
    );
  });
});

describe('k0s.yaml as text', () => {
  it.each(['yes', 'n', '0644', '0o17', '0X1F', '1_0', '1e3', '~', '', '22:22', '2030-01-01'])(
    'quotes %j',
    (value) => {
      expect(text({ a: value })).toBe(`a: "${value}"\n`);
    },
  );

  it('reads back as the same data, and ignores key order', async () => {
    const word = fc.string({ unit: fc.constantFrom(...'0189.exy_-<:#|%\'"\\ \t\r\n\x85\u2028é😀') });
    const leaf = fc.oneof(word, fc.integer(), fc.boolean());
    const map = fc.dictionary(word, fc.oneof(leaf, fc.array(leaf), fc.dictionary(word, leaf)));
    await fc.assert(
      fc.property(map, (config) => {
        expect(parseK0sConfig(text(config))).toEqual(config);
        expect(text(Object.fromEntries(Object.entries(config).reverse()))).toBe(text(config));
      }),
      SEEDED,
    );
  });

  it('reads a live file without variables, wrapping its secrets', () => {
    const config = parseK0sConfig('# note\nspec: { a: $B, storage: { kine: { dataSource: x } } }');
    expect(valueAt(config, 'spec', 'a')).toBe('$B');
    expect(isSensitive(valueAt(config, 'spec', 'storage', 'kine', 'dataSource'))).toBe(true);
    expect(() => parseK0sConfig('a: [')).toThrow('k0s.yaml:1:5: invalid YAML');
  });
});

it('finds bad and overlapping ranges, and hosts inside them', () => {
  const dualStack = { enabled: true, IPv6podCIDR: 'fd00::/64', IPv6serviceCIDR: 'fd00::1:0/112' };
  expect(networkProblems(undefined, ['192.0.2.1', 'example.com'])).toEqual([]);
  expect(
    networkProblems({ spec: { network: { podCIDR: '10.0.0.0/33', dualStack } } }, ['10.100.0.1', 'fd00::5']),
  ).toEqual([
    'podCIDR must be an address range such as 10.244.0.0/16',
    'host address 10.100.0.1 is inside serviceCIDR 10.96.0.0/12',
    'host address fd00::5 is inside IPv6podCIDR fd00::/64',
    'IPv6podCIDR fd00::/64 overlaps IPv6serviceCIDR fd00::1:0/112',
  ]);
});
