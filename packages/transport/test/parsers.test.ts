import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Scanner } from '../src/shell/scanner.js';
import { SshConfig } from '../src/ssh/config.js';
import { Context } from '../src/ssh/context.js';
import { matchesHost, matchesList } from '../src/ssh/patterns.js';
import { pathWord, Settings, wordsOf } from '../src/ssh/settings.js';
import { ownSettings, resolveTarget } from '../src/ssh/target.js';
import { createLab } from './support/lab.js';

const lab = createLab();

function resolve(more = {}) {
  const context = new Context({ env: { HOME: '/home/me' } });
  const connection = { type: 'ssh' as const, address: 'node', options: {}, ...more };
  return resolveTarget(connection, ownSettings(connection, context), context);
}

test('a marker is found wherever the chunks are cut', async () => {
  const chunks = fc.array(fc.string({ unit: fc.constantFrom('a', 'b', 'c'), maxLength: 4 }));
  await fc.assert(
    fc.property(chunks, async (parts) => {
      const scanner = new Scanner(Readable.from(parts.map((part) => Buffer.from(part))));
      const [before, ...after] = parts.join('').split('aab');
      expect(await text(scanner.until('aab'))).toBe(before);
      expect(scanner.found).toBe(after.length > 0);
      expect(await text(scanner.rest())).toBe(after.join('aab'));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a key path stays text', async () => {
  const paths = fc.string({ unit: fc.constantFrom(...'"\'\\ #%hé=') }).map((name) => `/${name}`);
  await fc.assert(
    fc.property(paths, (keyPath) => {
      expect(wordsOf(pathWord(keyPath))).toHaveLength(1);
      expect(resolve({ keyPath }).identityFiles).toEqual([keyPath]);
    }),
    { seed: 1 },
  );
});

test('defaults are root, 22 and a keepalive that spares a slow link', () => {
  expect(resolve({ keyPath: '~/key' })).toMatchObject({
    user: 'root',
    port: 22,
    identityFiles: ['/home/me/key'],
    connectTimeoutSeconds: 10,
    keepaliveSeconds: 15,
    keepaliveCount: 3,
  });
});

test.each([
  [['node-?'], 'NODE-1', true],
  [['node-?'], 'node-', false],
  [['*', '!gate'], 'gate', false],
  [['!gate'], 'node', false],
  [['[a.b]:22'], '[a.b]:22', true],
  [['a.b'], 'axb', false],
])('the patterns %j against %s give %s', (patterns, host, expected) => {
  expect(matchesHost(patterns, host)).toBe(expected);
});

test('ssh_config keeps the first value, gathers keys and scopes an Include', () => {
  const home = lab.path('home');
  lab.write(`${home}/more`, 'Port 1\r\nHost other\r\nPort 2\r\n');
  const lines = [
    'Host node',
    ' HostName %h.internal',
    ' Include more',
    ' IdentityFile "a b" # mine',
    'Host other',
    ' Include more',
    'Match host *.internal',
    ' user = ops',
    'Match all',
    ' User no',
    ' Port 3',
    ' IdentityFile c',
  ];
  const settings = new Settings();
  new SshConfig(home).apply(lab.write(`${home}/config`, lines.join('\n')), 'node', settings);
  expect([settings.word('port'), settings.word('user'), settings.all('identityfile')]).toEqual([
    '1',
    'ops',
    ['a b', 'c'],
  ]);
});

test('ssh_config gives a host the blocks that match it, in their order', async () => {
  const patterns = fc.array(fc.constantFrom('a', 'b', 'A', '!a', '!b', '*', '?', '!*', 'ab'), {
    minLength: 1,
  });
  await fc.assert(
    fc.property(fc.array(patterns), (blocks) => {
      const lines = blocks.map((words, index) => `Host ${words.join(' ')}\n IdentityFile ${index}\n`);
      const settings = new Settings();
      new SshConfig('/').apply(lab.write(lab.path(), lines.join('')), 'a', settings);
      expect(settings.all('identityfile')).toEqual(
        blocks.flatMap((words, index) => (matchesList(words, 'a') ? String(index) : [])),
      );
    }),
    { seed: 1 },
  );
});

test('an Include loop is refused with its place', () => {
  const path = lab.path();
  lab.write(path, `\nInclude ${path}`);
  expect(() => new SshConfig('/').apply(path, 'node', new Settings())).toThrow(
    `${path}:2: Include is nested`,
  );
});
