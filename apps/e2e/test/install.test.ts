import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { KUBECTL, patiently, REAL, VERSIONS } from '../support/environment.js';
import { manifest, pod } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { type Json, outcomes } from '../support/testbed.js';

const PLANTED = {
  inEnvironment: 'planted-in-the-environment',
  inFile: 'planted-in-a-file-of-data',
  inConfig: 'planted-in-k0s-yaml',
  inManifest: 'planted-in-a-secret-object',
};

/** Collects command lines and join tokens for as long as /run/watching exists. */
const WATCHER = `touch /run/watching
while [ -e /run/watching ]; do ps -eww -o args=; cat /etc/k0s/k0stoken 2>/dev/null; echo; sleep 0.05; done | sort -u`;

async function filesBelow(directory: string) {
  const entries = await readdir(directory, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile());
  return (
    await Promise.all(files.map(({ parentPath, name }) => readFile(join(parentPath, name), 'utf8')))
  ).join('\n');
}

function expectAbsent(secrets: string[], haystack: string) {
  for (const secret of secrets) {
    for (const form of [secret, Buffer.from(secret).toString('base64').slice(0, -4)])
      expect(haystack).not.toContain(form);
  }
}

scenario('three controllers and two workers', { controllers: 3, workers: 2 }, (bed) => {
  it('plans without changing anything or showing a secret', async () => {
    bed.env = { A: PLANTED.inEnvironment, B: PLANTED.inFile, C: PLANTED.inConfig };
    for (const host of bed.spec.hosts) {
      host.environment = { PASSWORD: { env: 'A' }, ODD: `50% "it's" $$HOME \\n` };
      host.files = [{ data: { env: 'B' }, dst: '/etc/planted' }];
    }
    bed.spec.k0s.config.spec.extensions = {
      helm: {
        repositories: [{ name: 'none', url: 'oci://127.0.0.1:1', username: 'u', password: { env: 'C' } }],
      },
    };
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 's', namespace: 'default' },
      stringData: { key: PLANTED.inManifest },
    };
    bed.spec.manifests = { secrets: { data: manifest(secret) } };
    bed.host('controller-2').ssh.user = 'ops';
    bed.host('worker-1').ssh.user = 'doas';

    const { all, exitCode } = await bed.text('plan', '--debug');

    expect(exitCode, all).toBe(0);
    for (const name of bed.names) expect(all).toContain(name);
    expectAbsent(Object.values(PLANTED), all);
    expect(
      Object.values(
        await bed.everywhere('ls -d /etc/k0s /var/lib/k0sway /etc/planted 2>/dev/null; true'),
      ).join(''),
    ).toBe('');
  });

  it('builds a Ready cluster as root, by sudo and by doas, and leaks no secret', async () => {
    const watchers = Promise.all(
      ['controller-1', 'controller-2', 'worker-1'].map((name) => bed.sh(name, WATCHER)),
    );
    await bed.save();
    const running = bed.spawn('apply', '--debug', '--json');
    let ours = '';
    const sampler = setInterval(
      () =>
        void execa('ps', ['-ww', '-o', 'args=', '--ppid', `${running.pid}`, '-p', `${running.pid}`], {
          reject: false,
        }).then(({ stdout }) => (ours += stdout)),
      250,
    );
    const { stdout, all, exitCode } = await running;
    clearInterval(sampler);
    await bed.everywhere('rm -f /run/watching');

    expect(exitCode, all).toBe(0);
    const result = JSON.parse(stdout);
    expect(result).toMatchObject({ changed: true, ready: true });
    expect(new Set(Object.values(outcomes(result)))).toEqual(new Set(['installed']));
    expect(await bed.members()).toEqual(['controller-1', 'controller-2', 'controller-3']);

    const watched = (await watchers).join('\n').split('\n');
    const tokens = watched.filter((line) => line.startsWith('H4sI'));
    expect(tokens.length).toBeGreaterThanOrEqual(2);
    const bearers = tokens.map(
      (token) => parse(gunzipSync(Buffer.from(token, 'base64')).toString()).users[0].user.token.split('.')[1],
    );
    const seen = [
      all,
      ours,
      await filesBelow(join(bed.dir, '.k0sway')),
      ...watched.filter((line) => !line.startsWith('H4sI')),
    ];
    expectAbsent([...Object.values(PLANTED), ...tokens, ...bearers], seen.join('\n'));
  });

  it('scrubs and revokes the join tokens, and keeps secrets in private files', async () => {
    const secrets = await bed.get('/api/v1/namespaces/kube-system/secrets');
    expect(secrets.items.filter(({ type }: Json) => type === 'bootstrap.kubernetes.io/token')).toEqual([]);
    expect(await bed.sh('worker-1', 'cat /etc/k0s/k0stoken')).toMatch(/^#/);
    const modes = await bed.sh(
      'controller-2',
      'stat -c %a /etc/k0s/k0s.yaml /etc/planted /etc/systemd/system/k0scontroller.service.d/env.conf',
    );
    expect(modes.split('\n')).toEqual(['600', '600', '600']);
    expect(
      await bed.sh('worker-1', `tr '\\0' '\\n' </proc/${(await bed.pids())['worker-1']}/environ | grep ^ODD`),
    ).toBe(`ODD=50% "it's" $HOME \\n`);
  });

  it('fetches a private kubeconfig with which real kubectl runs a pod', async () => {
    const receipt = await bed.ok('kubeconfig', '--out', 'admin.conf', '--debug');
    const path = join(bed.dir, 'admin.conf');
    const kubectl = (words: string[], input?: string) =>
      execa(KUBECTL, ['--kubeconfig', path, ...words], { input, env: bed.environment, extendEnv: false });

    expect((await stat(path)).mode & 0o777).toBe(0o600);
    const key = parse(await readFile(path, 'utf8')).users[0].user['client-key-data'];
    expectAbsent(
      [key.slice(100, 160)],
      JSON.stringify(receipt) + (await filesBelow(join(bed.dir, '.k0sway'))),
    );
    await expect
      .poll(
        () =>
          kubectl(
            ['create', '--raw', '/api/v1/namespaces/default/pods', '-f', '-'],
            JSON.stringify(pod('hello')),
          ),
        patiently,
      )
      .toBeTruthy();
    const phase = async () =>
      JSON.parse((await kubectl(['get', '--raw', '/api/v1/namespaces/default/pods/hello'])).stdout).status
        ?.phase;
    await expect.poll(phase, patiently).toBe('Running');
    const said = async () => (await kubectl(['exec', 'hello', '--', 'echo', 'from the pod'])).stdout;
    if (REAL) await expect.poll(said, patiently).toBe('from the pod');
  });

  it('merges the kubeconfig without harm, stores it in the vault, and prints it only when told to', async () => {
    const theirs = {
      clusters: [{ name: 'other', cluster: { server: 'https://127.0.0.1:1' } }],
      users: [{ name: 'admin', user: { token: 'theirs' } }],
      'current-context': 'other',
    };
    const path = await bed.write('merged.conf', `# mine\n${stringify(theirs)}`);

    await bed.ok('kubeconfig', '--merge', path);
    await bed.ok('kubeconfig', '--merge', path);
    const stored = await bed.ok('kubeconfig', '--store-in-vault', 'admin');

    const text = await readFile(path, 'utf8');
    expect(text).toContain('# mine');
    expect(parse(text)).toMatchObject({
      'current-context': 'other',
      users: [theirs.users[0], { name: 'admin@test' }],
      clusters: [theirs.clusters[0], { name: 'test' }],
    });
    expect(stored).toMatchObject({ vaultKey: 'admin', sha256: expect.stringMatching(/^[0-9a-f]{64}$/) });
    expect((await bed.text('kubeconfig')).exitCode).toBe(2);
    expect((await bed.text('kubeconfig', '--out', '-')).stdout).toContain('client-key-data');
  });

  it('changes and restarts nothing the second time, with one command for each host', async () => {
    const before = await bed.pids();
    const result = await bed.ok('apply', '--debug');
    expect(result).toMatchObject({ changed: false, ready: true });
    expect(await bed.pids()).toEqual(before);
    expect(result.stderr.match(/\w+: exit \d+ after/g).filter((line: string) => !/^\d/.test(line))).toEqual(
      bed.names.map(() => 'probe: exit 0 after'),
    );
  });

  it('says what is not ready and why, and lets a completed job count', async () => {
    const pods = '/api/v1/namespaces/kube-system/pods';
    await bed.create(pods, pod('stuck', { image: 'sandbox.local/absent:1' }));
    if (REAL) await bed.create(pods, pod('job', { command: ['true'], restartPolicy: 'Never' }));

    const result = await bed.run('wait', '--timeout', REAL ? '10s' : '2s');

    expect(result).toMatchObject({
      exitCode: 3,
      ready: false,
      notReady: [
        { kind: 'pod', name: 'kube-system/stuck', reason: expect.stringContaining('sandbox.local/absent:1') },
      ],
    });
    expect(JSON.parse(await readFile(join(bed.dir, '.k0sway/test/readiness.json'), 'utf8')).ready).toBe(
      false,
    );
    const waiting = bed.ok('wait');
    await bed.delete(`${pods}/stuck`);
    expect((await waiting).ready).toBe(true);
  });

  it('shows status, and one unreachable host hides no other', async () => {
    const status = await bed.ok('status');
    expect(status.kubeconfigRecorded).toBe(true);
    expect(status.hosts[0]).toMatchObject({
      version: VERSIONS.new,
      role: 'controller',
      service: 'running',
      configSha256: expect.any(String),
      stacks: { secrets: [expect.any(String)] },
    });
    expect(status.hosts[3].node).toMatchObject({ name: 'worker-1', ready: true });

    await bed.withEdit(
      (spec) => (spec.hosts[0].ssh.port = 1),
      async () => {
        const partial = await bed.run('status');
        expect(partial.exitCode).toBe(1);
        expect(partial.hosts.map(({ state }: Json) => state)).toEqual([
          'unreachable',
          'running',
          'running',
          'running',
          'running',
        ]);
        expect(await bed.run('wait')).toMatchObject({ exitCode: 1, error: { code: 'unreachable' } });
      },
    );
  });

  it('resets the hosts clean, never through a mounted volume, and again after a failure', async () => {
    const volume = '/var/lib/k0s/kubelet/pods/0/volumes/my data';
    await bed.sh(
      'worker-2',
      `mkdir -p /srv/data '${volume}' && echo precious >/srv/data/file && mount --bind /srv/data '${volume}'`,
    );
    await bed.sh('worker-1', 'chmod -x /usr/local/bin/k0s');

    expect(outcomes(await bed.run('reset', '--yes'))).toMatchObject({ 'worker-1': 'failed' });
    await bed.sh('worker-1', 'chmod +x /usr/local/bin/k0s');
    await bed.ok('reset', '--yes');

    expect(await bed.sh('worker-2', 'cat /srv/data/file')).toBe('precious');
    const traces =
      'ls -d /etc/k0s /etc/planted /var/lib/k0s/* /var/lib/k0sway /usr/local/bin/* /usr/local/bin/.k0s* /etc/systemd/system/k0s* 2>/dev/null; pgrep -l "k0s|kube|containerd|etcd"; true';
    expect(Object.values(await bed.everywhere(traces)).join('')).toBe('');
    expect((await bed.ok('reset', '--yes')).changed).toBe(false);
  });
});
