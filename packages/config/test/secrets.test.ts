import { inspect } from 'node:util';
import { openVault, reveal, Sensitive } from '@k0sway/secrets';
import { expect, it } from 'vitest';
import { defineCluster, encodeJoinToken, k0sConfigText, renderCluster } from '../src/index.js';
import { file, load, problems, withHosts } from './support.js';

const vault = {
  get: async (key: string) => (key === 'known' ? new Sensitive('hush-vault') : undefined),
  set: async () => {},
};
const REFERENCES = file({
  host: 'sudoPassword: { file: pw }, environment: { A: { env: A } }, files: [{ data: { file: pw }, dst: /f }]',
  spec: 'k0s: { downloadToken: { vault: known } }',
});

it('resolves references', async () => {
  const { cluster, host, secrets } = await load(REFERENCES, {
    vault,
    env: { A: 'hush-env' },
    files: { pw: 'hush-file\n' },
  });
  expect(host.connection.sudoPassword?.reveal()).toBe('hush-file');
  expect(reveal(host.environment.A!)).toBe('hush-env');
  expect(host.files[0]!.mode).toBe(0o600);
  expect(secrets.sort()).toEqual(['hush-env', 'hush-file', 'hush-file\n', 'hush-vault']);
  expect(inspect(cluster, { depth: null })).not.toContain('hush');
});

it('names each reference that leads nowhere, unless told to skip them', async () => {
  expect(await problems(REFERENCES.replace('known', 'other'), { vault })).toEqual([
    expect.stringContaining('cannot read the file'),
    expect.stringContaining('variable A is not set'),
    expect.stringContaining('cannot read the file'),
    expect.stringContaining('no key "other"'),
  ]);
  expect(reveal((await load(REFERENCES, { secrets: 'skip' })).host.environment.A!)).toBe('<env A>');
});

it("wraps secrets in k0s's configuration, and writes a chart's values as text", async () => {
  const spec = `k0s:
    config:
      spec:
        storage: { kine: { dataSource: "postgres://k0s:hush%21db@db/k0s" } }
        extensions:
          helm:
            repositories: [{ name: r, password: hush-repo }]
            charts:
              - { name: plain, values: { b: null, a: "on" } }
              - { name: guarded, values: { key: { env: KEY } } }`;
  const { cluster, secrets } = await load(file({ spec }), { env: { KEY: 'hush-key' } });
  expect(secrets).toEqual(expect.arrayContaining(['hush-key', 'hush-repo', 'hush%21db', 'hush!db']));
  expect(k0sConfigText(cluster.k0s.config!).reveal()).toContain('key: hush-key');
  const { redacted } = renderCluster(cluster).configs[0]!;
  expect(k0sConfigText(cluster.k0s.config!).reveal()).toMatch(/a: "on"\s+b: null/);
  expect(redacted).not.toMatch(/hush|b: null/);
});

it('lists credentials in URLs, the download token, and the data of Secrets', async () => {
  const host = 'environment: { HTTP_PROXY: "http://u:hush@proxy@example.com" }';
  const secret =
    'apiVersion: v1\nkind: Secret\nmetadata: { name: s }\ndata: { a: aHVzaC1kYXRh }\nstringData: { b: hush-text }';
  const { secrets } = await load(`${file({ host })}---\n${secret}`, {
    env: { K0S_DOWNLOAD_TOKEN: 'hush-token' },
  });
  expect(secrets.sort()).toEqual(['aHVzaC1kYXRh', 'hush-data', 'hush-text', 'hush-token', 'hush@proxy']);
});

function defined(host: object, spec: object = {}) {
  const hosts = [{ role: 'single', localhost: true, ...host }];
  return defineCluster({ apiVersion: 'k0sway/v1', kind: 'Cluster', spec: { hosts, ...spec } }, { env: {} });
}

it('lists a Sensitive in whichever field it stands', async () => {
  const { cluster } = await defined({
    hooks: { apply: { after: [new Sensitive('login hush-hook')] } },
    installFlags: [new Sensitive('--labels=key=hush-flag')],
  });
  expect(cluster.secrets.map(reveal).sort()).toEqual(['--labels=key=hush-flag', 'login hush-hook']);
});

it('refuses a Sensitive that holds a map, which it could not keep secret', async () => {
  const charts = [{ name: 'db', values: new Sensitive({ password: 'hush' }) }];
  const k0s = { config: { spec: { extensions: { helm: { charts } } } } };
  await expect(defined({}, { k0s })).rejects.toThrow(/charts\[0\]\.values: a Sensitive must hold text/);
});

it('takes a worker token for a file of workers alone', async () => {
  const text = `${withHosts('role: worker, localhost: true')}  k0s: { joinToken: { env: T } }`;
  const parts = { server: 'https://example.com', caCertificate: 'ca', token: new Sensitive('abcdef.hush') };
  const env = (role: 'worker' | 'controller') => ({
    env: { T: encodeJoinToken({ role, ...parts }).reveal() },
  });
  expect((await load(text, env('worker'))).secrets).toContain('abcdef.hush');
  expect(await problems(text, env('controller'))).toEqual([expect.stringContaining('--role worker')]);
  expect(await problems(text, { env: { T: 'junk' } })).toEqual([expect.stringContaining('whole output')]);
});

it.each([
  '*hush',
  '|hush',
  '"a" hush',
  '"\\Uhushhush"',
  '!h!hush',
  'pa$hush',
  '[hush]',
  '{ hush }',
  '@hush',
  'a: hush',
])('never quotes the mistyped password %s', async (password) => {
  const text = `${withHosts()}  - role: single\n    localhost: true\n    sudoPassword: ${password}\n`;
  expect((await problems(text)).join()).not.toContain('hush');
});

it('makes a vault that it is given the cluster’s own, and names one that misbehaves', async () => {
  const written: string[] = [];
  const vault = {
    get: async () => 'plain text' as never,
    set: async (key: string) => void written.push(key),
  };
  const { cluster } = await load(file(), { vault });
  await openVault(cluster.vault).set('kubeconfig', new Sensitive('text'));
  expect(written).toEqual(['kubeconfig']);

  const text = file({ host: 'sudoPassword: { vault: sudo }', spec: 'vault: { type: plugin, name: mine }' });
  await expect(load(text, { vaults: { mine: () => vault } })).rejects.toThrow(
    'The vault "mine" could not read sudo',
  );
  expect(await problems(text)).toEqual([expect.stringMatching(/:6:\d+: no plugin adds a vault "mine"/)]);
});
