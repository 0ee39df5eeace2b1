import { REDACTED, Sensitive } from '@k0sway/secrets';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compare, type Comparison, fingerprint, isMap, leaves, snapshot, verdict } from '../src/index.js';

const SEEDED = { seed: 7, numRuns: 200 };

const differences = (sides: Omit<Comparison<'config'>, 'subject'>) =>
  compare({ subject: 'config', ...sides });

const key = fc.constantFrom('a', 'b', 'a.b', 'a[0]', '"a"', '', 'name', 'constructor');
const { map } = fc.letrec<{ map: Record<string, unknown>; value: unknown }>((tie) => ({
  map: fc.dictionary(key, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(key, fc.nat(3), fc.boolean(), fc.constant(null), fc.array(key, { minLength: 1, maxLength: 2 })),
    tie('map'),
    fc.array(tie('map'), { maxLength: 3 }),
  ),
}));

function reversed(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(reversed);
  if (!isMap(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .map(([name, child]) => [name, reversed(child)])
      .reverse(),
  );
}

function countLeaves(value: unknown): number {
  const children = isMap(value) || (Array.isArray(value) && value.every(isMap));
  if (!children) return Number(value !== null);
  return Object.values(value).reduce((sum: number, child) => sum + countLeaves(child), 0);
}

describe('for any values', () => {
  test('key order makes no difference', async () => {
    const property = fc.property(map, (declared) => {
      expect(differences({ declared, live: reversed(declared) })).toEqual([]);
      expect(fingerprint(reversed(declared))).toBe(fingerprint(declared));
    });
    await fc.assert(property, SEEDED);
  });

  test('no two leaves share a path', async () => {
    await fc.assert(
      fc.property(map, (value) => leaves(value).size === countLeaves(value)),
      SEEDED,
    );
  });

  test('the side that has left the record is the one that moved', async () => {
    const property = fc.property(map, map, (before, after) => {
      const recorded = snapshot(before);
      const edited = differences({ declared: after, live: before, recorded });
      const drifted = differences({ declared: before, live: after, recorded });
      expect(drifted).toEqual(
        edited.map((one) => ({ ...one, expected: one.actual, actual: one.expected, moved: 'host' })),
      );
      expect(verdict(edited)).toEqual({ inSync: edited.length === 0, recordInSync: true });
      expect(verdict(drifted).recordInSync).toBe(drifted.length === 0);
    });
    await fc.assert(property, SEEDED);
  });

  test('neither a secret nor what stands in its place is shown or recorded', async () => {
    const property = fc.property(map, key, fc.boolean(), (rest, name, dropped) => {
      const applied = { ...rest, [name]: new Sensitive('declared-secret') };
      const recorded = snapshot(applied);
      const live = { ...rest, [name]: 'live-secret' };
      const found = differences({ declared: dropped ? {} : applied, live, recorded });
      expect(found).toContainEqual(expect.objectContaining({ actual: REDACTED }));
      expect(JSON.stringify([found, recorded])).not.toContain('-secret');
    });
    await fc.assert(property, SEEDED);
  });
});

test('a difference names its host, place, values and side', () => {
  const sides = { declared: { api: { port: 1 } }, live: { api: { port: 2 } }, host: 'c1', key: 'k0s.yaml' };
  expect(differences({ ...sides, recorded: snapshot({ api: { port: 3 } }) })).toEqual([
    { host: 'c1', subject: 'config', key: 'k0s.yaml api.port', expected: 1, actual: 2, moved: 'both' },
  ]);
  expect(differences(sides)).toMatchObject([{ moved: 'unknown' }]);
});

test('a wrapped value equals the same one in the clear', () => {
  expect(differences({ declared: [new Sensitive('a')], live: ['a'] })).toEqual([]);
});

test('a map that is wrapped whole is compared leaf by leaf, and stays hidden', () => {
  const declared = new Sensitive({ user: 'ops', password: 'hush' });
  expect(differences({ declared, live: { user: 'ops', password: 'hush' } })).toEqual([]);
  expect(differences({ declared, live: { user: 'ops', password: 'other' } })).toEqual([
    { subject: 'config', key: 'password', expected: REDACTED, actual: REDACTED, moved: 'unknown' },
  ]);
});

test('an item that is inserted leaves the named ones alone', () => {
  const web = { name: 'web', version: 1 };
  expect(differences({ declared: [{ name: 'db' }, web], live: [web] })).toMatchObject([{ key: '[db].name' }]);
});

test("a partial comparison passes over a server's defaults, but not over what the file has dropped", () => {
  const sides = { declared: {}, live: { defaulted: 1, dropped: 2 }, recorded: snapshot({ dropped: 2 }) };
  expect(differences({ ...sides, partial: true })).toMatchObject([{ key: 'dropped', moved: 'file' }]);
});

test('two spellings of one value can be accepted', () => {
  const equivalent = (a: unknown, b: unknown) => Number(a) === Number(b);
  expect(differences({ declared: { a: '1', b: '2' }, live: { a: 1, b: 3 }, equivalent })).toMatchObject([
    { key: 'b' },
  ]);
});
