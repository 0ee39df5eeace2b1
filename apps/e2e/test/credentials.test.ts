import { X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { KUBECTL } from '../support/environment.js';
import { chart, chartRepository, configMap, manifest } from '../support/fixtures.js';
import { cases } from '../support/scenario.js';
import { type Json, type Testbed } from '../support/testbed.js';

const ONE_CONTROLLER = { controllers: 1, workers: 0 };
const install = (bed: Testbed) => bed.ok('apply');

cases('credentials', ONE_CONTROLLER, install, (bed) => {
  const read = (name: string) => readFile(join(bed.dir, name), 'utf8');
  const certificateIn = async (name: string) =>
    new X509Certificate(atob(parse(await read(name)).users[0].user['client-certificate-data']));
  const listSecretsWith = (name: string) =>
    execa(KUBECTL, ['--kubeconfig', join(bed.dir, name), 'get', '--raw', '/api/v1/secrets'], {
      env: bed.environment,
      extendEnv: false,
      reject: false,
    });

  it('issues a certificate to a user of any name, and leaves the cluster’s keys alone', async () => {
    const keys = () => bed.sh('controller-1', 'cd /var/lib/k0s/pki && sha256sum *.key *.crt');
    const before = await keys();
    for (const user of ['ca', 'admin']) {
      await bed.ok('kubeconfig', '--user', user, '--expires', '1h', '--out', user);
      expect((await listSecretsWith(user)).stderr).toContain(`User "${user}" cannot`);
    }
    expect(await keys()).toBe(before);
  });

  it('gives each group its own name, and says and notes what it issued', async () => {
    const words = ['kubeconfig', '--user', 'dev', '--groups', 'a,b', '--expires', '10m', '--out', 'dev'];
    const { all } = await bed.text(...words);

    const certificate = await certificateIn('dev');
    expect([certificate.toLegacyObject().subject.O].flat().sort()).toEqual(['a', 'b']);
    const expiry = new Date(certificate.validTo);
    expect((expiry.getTime() - Date.now()) / 60_000).toBeCloseTo(10, -0.5);
    expect(all).toContain(`certificate for dev\nGroups: a, b\nExpires: ${expiry.toISOString()}`);
    expect((await bed.text('history')).stdout).toContain('Issue a certificate for dev, in the groups [a, b]');
  });

  it('refuses a lifetime that Kubernetes would not sign for', async () => {
    expect(await bed.run('kubeconfig', '--user', 'dev', '--expires', '5m', '--out', 'short')).toMatchObject({
      exitCode: 2,
      error: { message: expect.stringContaining('10 minutes') },
    });
  });

  it('says so when a named user gets the admin’s certificate', async () => {
    const { stdout, stderr } = await bed.text('kubeconfig', '--user', 'bob', '--out', '-');
    expect(parse(stdout).users[0].name).toBe('bob');
    expect(stderr).toMatch(/admin's own certificate[^]*Groups: system:masters\nExpires: 20/);
    expect((await bed.text('history')).stdout).toContain("Hand the admin's certificate to bob");
  });

  it('replaces no kubeconfig that holds another cluster', async () => {
    const theirs = 'clusters: [{ name: a }, { name: b }]\nusers: []\ncontexts: []\n';
    await bed.write('shared', theirs);
    expect((await bed.run('kubeconfig', '--out', 'shared')).exitCode).toBe(4);
    expect((await bed.run('apply', '--kubeconfig-out', 'shared')).exitCode).toBe(4);
    expect(await read('shared')).toBe(theirs);

    await bed.ok('kubeconfig', '--out', 'own');
    await bed.ok('kubeconfig', '--out', 'own');
  });

  it('merges a second user into a context of their own', async () => {
    bed.env.KUBECONFIG = join(bed.dir, 'merged');
    await bed.ok('kubeconfig', '--merge');
    await bed.ok('kubeconfig', '--merge', '--user', 'eve', '--expires', '1h');
    expect(
      parse(await read('merged')).contexts.map(({ name, context }: Json) => [name, context.user]),
    ).toEqual([
      ['test', 'admin@test'],
      ['eve@test', 'eve@test'],
    ]);
    expect((await listSecretsWith('merged')).exitCode).toBe(0);
  });

  it('writes a plan or a token over nothing but an earlier one', async () => {
    await bed.write('notes.txt', 'my notes');
    for (const command of [['plan'], ['token', 'create']]) {
      expect((await bed.run(...command, '--out', 'notes.txt')).exitCode).toBe(4);
      await bed.ok(...command, '--out', command[0]);
      await bed.ok(...command, '--out', command[0]);
    }
    expect(await read('notes.txt')).toBe('my notes');
  });

  it('names whom a rekey locks out, and asks', async () => {
    const colleague = /age1\w+/.exec((await execa('age-keygen')).stdout)![0];
    bed.spec.vault = { recipients: [colleague] };
    await bed.ok('kubeconfig', '--store-in-vault', 'admin');
    bed.spec.vault = { recipients: [] };

    const refused = await bed.text('vault', 'rekey');
    expect(refused).toMatchObject({ exitCode: 4, all: expect.stringContaining(colleague) });
    expect((await bed.ok('vault', 'rekey', '--yes')).lockedOut).toEqual([colleague]);
  });
});

cases('secrets that no reference marks', ONE_CONTROLLER, install, (bed) => {
  async function everythingShown() {
    const commands = [
      ['plan'],
      ['plan', '--markdown'],
      ['plan', '--json', '--out', 'saved'],
      ['drift', '-d'],
    ];
    const outputs = [];
    for (const command of commands) outputs.push((await bed.text(...command)).all);
    const stored = await execa('grep', ['-rh', '', 'saved', '.k0sway'], { cwd: bed.dir });
    return [...outputs, stored.stdout].join('\n');
  }

  it('hides a chart’s values that are written as text, and names the key that changed', async () => {
    const charts = [chart('greeter', { values: 'greeting: first-hidden\n' })];
    bed.spec.k0s.config.spec.extensions = { helm: { repositories: [await chartRepository(bed)], charts } };
    expect(await everythingShown()).not.toContain('first-hidden');
    await bed.ok('apply');

    charts[0].values = 'greeting: second-hidden\n';
    const shown = await everythingShown();
    expect(shown).toContain('greeting');
    expect(shown).not.toMatch(/(first|second)-hidden/);
    charts[0].values = 'greeting: first-hidden\n';
  });

  it('hides what a variable fills in and a URL’s password, old and new, but not an address', async () => {
    const describe = (round: string, address: string) => {
      Object.assign(bed.env, { AWS: `${round}-hidden-key`, FILL: `${round}-hidden-text`, PEER: address });
      bed.host('controller-1').environment = { AWS_SECRET_ACCESS_KEY: '${AWS}', PEER: '${PEER}' };
      const data = { url: `postgres://app:${round}-hidden-word@db/app`, filled: 'is ${FILL}' };
      bed.spec.manifests = { app: { data: manifest(configMap('settings', data)) } };
    };
    describe('old', '192.0.2.1');
    await bed.ok('apply');
    describe('new', '192.0.2.2');

    const shown = await everythingShown();

    expect(shown).not.toMatch(/(old|new)-hidden/);
    for (const text of ['AWS_SECRET_ACCESS_KEY', 'data.url', '192.0.2.2']) expect(shown).toContain(text);
  });

  it('gives the service a secret that the host’s other users cannot read', async () => {
    const value = (bed.env.GIVEN = 'the-hidden "value" $HOME `id` \\ 100%');
    bed.host('controller-1').environment = { NEEDED: { env: 'GIVEN' } };
    await bed.ok('apply');

    const pid = (await bed.pids())['controller-1'];
    expect((await bed.sh('controller-1', `cat /proc/${pid}/environ`)).split('\0')).toContain(
      `NEEDED=${value}`,
    );
    const look =
      'systemctl show k0scontroller; grep -rs hidden /etc/systemd /etc/k0s /run/systemd/transient; true';
    const seen = await bed.sh('controller-1', `su nobody-special -c '${look}'`);
    expect(seen).toContain('MainPID=');
    expect(seen).not.toContain('the-hidden');
    expect((await bed.ok('apply')).changed).toBe(false);
  });
});
