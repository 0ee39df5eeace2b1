import { stat } from 'node:fs/promises';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { CONFIG_MAPS, configMap, manifest } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { type Json } from '../support/testbed.js';

const SECRET = 'a-secret-of-the-file';
const soon = { timeout: 30_000 };

scenario('kubectl, logs and support bundles', { controllers: 1, workers: 1 }, (bed) => {
  const logAsK0s = (line: string) =>
    bed.sh('worker-1', 'logger --journald', `OBJECT_SYSTEMD_UNIT=k0sworker.service\nMESSAGE=${line}\n`);

  it('prints a plan as Markdown', async () => {
    bed.env.PROXY_PASSWORD = SECRET;
    bed.host('worker-1').environment = { NAMED: { env: 'PROXY_PASSWORD' }, PLAIN: 'an-unmarked-value' };
    const { stdout } = await bed.text('plan', '--markdown');
    expect(stdout).toMatch(
      /^### Plan: \d+ steps on 2 hosts\.\n[^]*```diff\n[^]*Install k0s as a worker[^]*```$/,
    );
    await bed.ok('apply');
  });

  it('runs kubectl with the files of this machine, and exits as it does', async () => {
    await bed.write('app/a.yaml', manifest(configMap('first')));
    await bed.write('app/b.json', JSON.stringify(configMap('second')));

    expect(await bed.text('kubectl', '--', 'apply', '-f', 'app')).toMatchObject({ exitCode: 0 });

    expect(await bed.get(`${CONFIG_MAPS}/second`)).toBeDefined();
    const got = await bed.text('kubectl', '--', 'get', 'configmap', 'first', '-o', 'json');
    expect(JSON.parse(got.stdout).data).toEqual({ colour: 'red' });
    expect(await bed.text('kubectl', '--', 'get', 'configmap', 'absent')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('NotFound'),
    });
    expect(
      (await execa('grep', ['-rl', '--exclude-dir=sandbox', 'client-key-data', bed.dir], { reject: false }))
        .stdout,
    ).toBe('');
  });

  it('follows a log without its secrets or control characters, and leaves no follower behind', async () => {
    const following = bed.spawn('logs', 'worker-1', '--lines', '5', '--follow');
    let seen = '';
    following.stdout.on('data', (chunk) => (seen += chunk));
    await expect.poll(() => seen, soon).not.toBe('');

    await logAsK0s(`marker ${SECRET} abc123.0123456789abcdef \u001b[2J`);

    await expect.poll(() => seen, soon).toContain('marker [redacted] abc123.[redacted] \\u001b[2J');
    following.kill('SIGINT');
    expect((await following).exitCode).toBe(0);
    await expect.poll(() => bed.sh('worker-1', 'pgrep -x journalctl || true'), soon).toBe('');
    expect((await bed.ok('logs', 'worker-1', '--lines', '5000')).lines.join()).toContain('marker [redacted]');
  });

  it('bundles what it can reach, with no secret', async () => {
    const unpacked = async ({ path }: Json) => (await execa('tar', ['-xzOf', path])).stdout;
    const whole = await bed.ok('support-bundle', '--out', 'whole.tar.gz');
    expect(whole.missing).toEqual([]);
    expect(whole.files).toEqual(
      expect.arrayContaining([
        'status.json',
        'cluster/nodes.json',
        'hosts/controller-1/k0s.yaml',
        'hosts/worker-1/k0s.log',
      ]),
    );
    expect((await stat(whole.path)).mode & 0o777).toBe(0o600);
    expect(await unpacked(whole)).toContain('marker [redacted]');
    expect(await unpacked(whole)).not.toMatch(
      new RegExp(`${SECRET}|an-unmarked-value|0123456789abcdef |PRIVATE KEY|LS0tLS1`),
    );
    expect((await bed.run('support-bundle', '--out', 'whole.tar.gz')).error.code).toBe('file-exists');

    await bed.sandbox.stop('controller-1');
    const partial = await bed.ok('support-bundle', '--out', 'partial.tar.gz');
    expect(partial.missing.map(({ file }: Json) => file)).toEqual(
      expect.arrayContaining(['hosts/controller-1', 'cluster/pods.json']),
    );
    expect(partial.files).toContain('hosts/worker-1/k0s.log');
  });
});
