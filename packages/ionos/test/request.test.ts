import { join } from 'node:path';
import { inspect } from 'node:util';
import { openVault, Sensitive } from '@k0sway/secrets';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fromApi, toApi } from '../src/api/names.js';
import { defineRequest, type LoadOptions, loadRequest } from '../src/index.js';
import { DAYS, inUtc } from '../src/window.js';
import { folderWith, UPDATE, WEB } from './support/run.js';

const env = { IONOS_TOKEN: 'from-the-environment' };
const HEAD = 'k8s_cluster: prod\nk8s_nodepool: web\nstate: update\n';
const seeded = { seed: 1, numRuns: 100 };

function load(text: string, options: LoadOptions = {}) {
  return loadRequest({ paths: ['pool.yaml'], cwd: folderWith({ 'pool.yaml': text }), env, ...options });
}

describe('files', () => {
  it('reads quoted numbers, bare versions, variables and empty values', async () => {
    const text = `${HEAD}ram_size: '4096'\nk8s_version: 1.30\nnode_count: \${N:-3}\nwait: 'no'\nname: ''\npublic_ips: ''\nlabels: {size: 010}`;
    const { wanted, wait } = await load(text);
    expect(wanted).toStrictEqual({
      ram_size: 4096,
      k8s_version: '1.30',
      node_count: 3,
      labels: { size: '010' },
    });
    expect(wait).toBe(false);
  });

  it.each([
    ['ram_size: 3000', '4:11: "ram_size" must be a multiple of 1024'],
    ['ram_size: 2GB', '4:11: "ram_size" must be a number'],
    ['ramsize: 2048', '4:1: unknown field "ramsize"; did you mean "ram_size"?'],
    ['name: pool-', '4:7: "name" must be at most 63'],
    ['storage_type: ssd', 'did you mean "SSD"?'],
    ["lans: [{id: ''}]", '"id" is required'],
    ['lans: [1, 1]', 'has an entry twice'],
    ['labels: {"a b": c}', 'is not a valid key'],
    ['public_ips: [203.0.113.1]\nnode_count: 1', 'needs 2 addresses'],
    ['auto_scaling: {min_node_count: 3, max_node_count: 2}', 'minimum above its maximum'],
    [
      'auto_scaling: {min_node_count: 1, max_node_count: 2}\nnode_count: 3',
      '5:13: "node_count" must be within',
    ],
    ['maintenance_window: {day_of_the_week: Monday, time: 25:00:00}', '"time" must be a time'],
    ['datacenter: "{{ dc.id }}"', 'Ansible template'],
    ['api_url: http://127.0.0.1', '4:10: "api_url" must be an https URL'],
    ['certificate_fingerprint: abc', 'SHA-256 or SHA-1'],
    ['token: two words', '"token" must be one word'],
    [`---\n${HEAD}`, 'second node pool'],
  ])('refuses %j', async (line, message) => {
    await expect(load(HEAD + line)).rejects.toMatchObject({
      kind: 'usage',
      message: expect.stringContaining(message),
    });
  });

  it('reports all that is missing at once', async () => {
    await expect(load('name: web\ncores_count: 0')).rejects.toMatchObject({
      details: { diagnostics: { length: 7 } },
    });
  });

  it('refuses a task whose keywords it would have to ignore', async () => {
    await expect(load('- k8s_nodepool: {k8s_cluster: a}\n  check_mode: true')).rejects.toThrow(
      '2:3: the task keyword',
    );
  });
});

describe('flags', () => {
  it('override the file, in shorthand or YAML', async () => {
    const flags = { node_count: '3', lans: '1,2', annotations: 'a=b=c, d=', labels: '{}' };
    expect((await load(`${HEAD}node_count: 1`, { flags })).wanted).toEqual({
      node_count: 3,
      lans: [{ id: 1 }, { id: 2 }],
      annotations: { a: 'b=c', d: '' },
      labels: {},
    });
  });

  it.each([
    [{ cores_count: 'x' }, /^--cores-count: "cores_count" must be a number$/],
    [{ k8s_nodepool: '' }, /^--k8s-nodepool: must not be empty$/],
    [{ token: 'plain-text' }, /^--token: takes env:NAME[^\n]*line$/],
  ])('refuse %j', async (flags, message) => {
    await expect(load(`${HEAD}name: web`, { flags })).rejects.toThrow(message);
  });
});

describe('credentials', () => {
  it('are required', async () => {
    await expect(defineRequest(WEB, { env: { IONOS_USERNAME: 'me' } })).rejects.toThrow('no credentials');
  });

  it('prefer a given password to a token in the environment, and stay hidden', async () => {
    const request = await defineRequest(
      { ...UPDATE, username: 'me', password: new Sensitive('pässword') },
      { env },
    );
    expect(request.access.authorization.reveal()).toBe('Basic bWU6cMOkc3N3b3Jk');
    expect(inspect(request, { depth: null })).not.toMatch(/pässword|bWU6/);
  });

  it('come from the vault beside the file', async () => {
    const cwd = folderWith({ 'pool.yaml': `${HEAD}token: {vault: ionos}` });
    const home = { HOME: cwd, XDG_CONFIG_HOME: cwd };
    const vault = openVault(
      { type: 'age', path: join(cwd, 'k0sway.vault.age'), recipients: [] },
      { env: home },
    );
    await vault.set('ionos', new Sensitive('from-the-vault\n'));
    const { access } = await loadRequest({ paths: [join(cwd, 'pool.yaml')], env: { ...env, ...home } });
    expect(access.authorization.reveal()).toBe('Bearer from-the-vault');
  });
});

describe('properties', () => {
  it('any annotation reaches the API as it was written', async () => {
    await fc.assert(
      fc.property(
        fc.stringMatching(/^[a-zA-Z][a-zA-Z_]{0,9}[a-z]$/),
        fc.string({ unit: 'binary' }),
        async (key, value) => {
          const annotations = { [key]: value };
          const { wanted } = await defineRequest({ ...UPDATE, annotations }, { env });
          expect([toApi(wanted), fromApi({ annotations })]).toEqual([{ annotations }, { annotations }]);
        },
      ),
      seeded,
    );
  });

  it('a window in any zone is the same hour of the week', async () => {
    const hour = (n: number) => String(n).padStart(2, '0');
    await fc.assert(
      fc.property(fc.nat(6), fc.nat(23), fc.integer({ min: -12, max: 14 }), (day, clock, offset) => {
        const time = `${hour(clock)}:30:00${offset < 0 ? '-' : '+'}${hour(Math.abs(offset))}00`;
        const utc = (168 + day * 24 + clock - offset) % 168;
        expect(inUtc({ day_of_the_week: DAYS[day]!, time })).toEqual({
          day_of_the_week: DAYS[Math.floor(utc / 24)],
          time: `${hour(utc % 24)}:30:00Z`,
        });
      }),
      seeded,
    );
  });
});
