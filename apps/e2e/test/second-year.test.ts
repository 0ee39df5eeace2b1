import { readFile } from 'node:fs/promises';
import { beforeAll, expect, it } from 'vitest';
import { parse } from 'yaml';
import { whilePolling } from '../support/api-client.js';
import { patiently, REAL, SLOW } from '../support/environment.js';
import { CONFIG_MAPS, configMap } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { type Json, outcomes } from '../support/testbed.js';

const CONTROLLERS = ['controller-1', 'controller-2', 'controller-3'];
const PKI = '/var/lib/k0s/pki';

/** Signs the admin's key again, for a day that is long past. */
const EXPIRE_ADMIN = `cd ${PKI} && openssl req -new -key admin.key -subj /O=system:masters/CN=admin |
  openssl x509 -req -CA ca.crt -CAkey ca.key -days -1 -out admin.crt 2>/dev/null &&
  sed -i "s|client-certificate-data: .*|client-certificate-data: $(base64 -w0 admin.crt)|" admin.conf`;

scenario('years with three controllers and two workers', { controllers: 3, workers: 2 }, (bed) => {
  const bootIds = () => bed.everywhere('cat /proc/sys/kernel/random/boot_id');
  const moved = (before: Json, after: Json) => bed.names.filter((name) => before[name] !== after[name]);
  let uid: string;

  beforeAll(async () => {
    await bed.ok('apply');
    uid = (await bed.create(CONFIG_MAPS, configMap('kept'))).metadata.uid;
  });

  it.runIf(SLOW)(
    'patches and reboots host by host while the API answers, and does none twice after an interruption',
    async () => {
      const before = await bootIds();
      const words = ['reboot', '--yes', '--run', 'echo patched >>/root/patches'];

      const { rounds } = await whilePolling(bed, async () => {
        const killed = bed.spawn(...words);
        await expect
          .poll(async () => (await bootIds())['controller-2'], patiently)
          .not.toBe(before['controller-2']);
        killed.kill('SIGKILL');
        await expect.poll(async () => (await bed.run('status')).reachable, patiently).toBe(true);
        await bed.ok(...words);
      });

      expect(rounds.unanswered).toBe(0);
      expect(moved(before, await bootIds())).toEqual(bed.names);
      expect(Object.values(await bed.everywhere('cat /root/patches'))).toEqual(
        bed.names.map(() => 'patched'),
      );
      await bed.ok('drift');
    },
  );

  it('reboots only the hosts that ask for it', async () => {
    const before = await bootIds();
    await bed.sh('worker-2', 'touch /run/reboot-required');
    await bed.ok('reboot', '--yes', '--if-required');
    expect(moved(before, await bootIds())).toEqual(['worker-2']);
  });

  it('halts a restart at a gate that fails, and names it', async () => {
    const before = await bed.pids();
    const gated = (gates: Json) =>
      bed.withEdit(
        (spec) => (spec.options.gates = gates),
        () => bed.run('restart', '--yes', '--host', 'worker-1', '--host', 'worker-2'),
      );
    const node = { apiVersion: 'v1', kind: 'Node', name: 'worker-1' };

    expect((await gated({ beforeDrain: ['exit 7'] })).error).toMatchObject({
      code: 'gate-failed',
      message: expect.stringContaining('beforeDrain'),
    });
    expect(await bed.pids()).toEqual(before);
    expect(
      (await gated({ conditions: [{ ...node, condition: 'OnFire' }], timeout: '1s' })).error.message,
    ).toContain('Node worker-1 is not OnFire');
    expect((await gated({ beforeDrain: ['test $$K0SWAY_HOST = worker-1'] })).error.host).toBe('worker-2');
    const first = await bed.pids();
    expect(moved(before, first)).toEqual(['worker-1']);

    expect(
      (
        await gated({
          afterUncordon: ['echo $$K0SWAY_HOST >/root/gate'],
          conditions: [{ ...node, condition: 'Ready' }],
          soak: '100ms',
        })
      ).exitCode,
    ).toBe(0);
    expect(moved(first, await bed.pids())).toEqual(['worker-2']);
    expect(await bed.sh('worker-2', 'cat /root/gate')).toBe('worker-2');
  });

  it('finds admin certificates that have expired, and renews them', async () => {
    await bed.everywhere(EXPIRE_ADMIN, CONTROLLERS);
    expect(Date.parse((await bed.run('status')).hosts[0].certificatesExpireAt)).toBeLessThan(Date.now());
    expect((await bed.run('drift')).differences).toContainEqual(
      expect.objectContaining({ subject: 'certificate', key: 'admin.crt' }),
    );

    await bed.ok('apply');

    const { certificatesExpireAt, caExpiresAt } = (await bed.ok('status')).hosts[0];
    expect(Date.parse(certificatesExpireAt)).toBeGreaterThan(Date.now() + 300 * 86_400_000);
    expect(Date.parse(caExpiresAt)).toBeGreaterThan(Date.parse(certificatesExpireAt));
  });

  it('issues a short-lived kubeconfig to a named user', async () => {
    await bed.ok(
      'kubeconfig',
      '--user',
      'auditor',
      '--groups',
      'readers',
      '--expires',
      '24h',
      '--out',
      'auditor.conf',
    );
    const certificate = Buffer.from(
      parse(await readFile(`${bed.dir}/auditor.conf`, 'utf8')).users[0].user['client-certificate-data'],
      'base64',
    );
    const text = await bed.sh('worker-1', 'openssl x509 -noout -subject -checkend 90000; true', certificate);
    expect(text).toMatch(/readers.*auditor[^]*will expire/);
  });

  it('takes backups on a timer, keeps the last few, and shows their age beside etcd’s size', async () => {
    bed.spec.backups = { schedule: 'daily', keep: 2 };
    await bed.ok('apply');
    await bed.sh('controller-1', 'for n in 1 2 3; do systemctl start k0sway-backup; sleep 1; done');
    await bed.sh(
      'controller-1',
      'chmod -x /usr/local/bin/k0s; systemctl start k0sway-backup 2>/dev/null; chmod +x /usr/local/bin/k0s',
    );

    expect(await bed.sh('controller-1', 'stat -c %a /var/lib/k0sway/backups/*')).toBe('600\n600');
    expect((await bed.ok('status')).hosts[0]).toMatchObject({
      lastBackupAt: expect.any(String),
      etcd: { sizeBytes: expect.any(Number), quotaBytes: 2 ** 31, alarms: [] },
    });
    await bed.sh('controller-2', 'systemctl stop k0sway-backup.timer');
    expect((await bed.run('drift')).differences).toMatchObject([
      { host: 'controller-2', subject: 'helper', key: 'k0sway-backup.timer' },
    ]);
    await bed.ok('apply');
  });

  it('goes on without a dead worker only when told to, and removes it without SSH', async () => {
    await bed.sandbox.stop('worker-2');
    const failed = await bed.run('apply');
    expect(failed).toMatchObject({ exitCode: 1, error: { code: 'unreachable' } });
    expect(await readFile(failed.error.details.log, 'utf8')).toContain('worker-2');
    expect((await bed.ok('apply', '--skip-unreachable')).skipped).toEqual(['worker-2']);
    expect(await bed.run('restart', '--yes', '--skip-unreachable')).toMatchObject({
      exitCode: 4,
      error: { code: 'max-unavailable' },
    });

    await bed.ok('reset', '--host', 'worker-2', '--skip-unreachable', '--yes');

    expect(await bed.nodes()).toEqual(['worker-1']);
    await bed.sandbox.rebuild('worker-2');
    await bed.ok('apply');
  });

  it.runIf(SLOW)(
    'replaces the first controller when it is destroyed, and the workers end Ready',
    async () => {
      await bed.sandbox.stop('controller-1');
      bed.via = 'controller-2';

      await bed.ok('reset', '--host', 'controller-1', '--skip-unreachable', '--yes');

      expect(await bed.members()).toEqual(['controller-2', 'controller-3']);
      expect(await bed.sh('worker-1', 'grep server: /var/lib/k0s/kubelet.conf')).toContain(
        bed.sandbox.host('controller-2').address,
      );
      await bed.sandbox.rebuild('controller-1');
      expect((await bed.ok('apply')).ready).toBe(true);
      expect(await bed.members()).toEqual(CONTROLLERS);
    },
  );

  it('recovers from the loss of two controllers, and fences the one that comes back', async () => {
    expect(await bed.run('recover', '--from', 'controller-3', '--yes')).toMatchObject({
      exitCode: 4,
      error: { code: 'quorum-alive' },
    });
    await Promise.all([bed.sandbox.rebuild('controller-1'), bed.sandbox.stop('controller-2')]);
    bed.via = 'controller-3';
    await expect.poll(async () => (await bed.run('status')).hosts[2].apiReady, patiently).toBe(false);
    expect(await bed.run('recover', '--from', 'controller-3')).toMatchObject({
      exitCode: 4,
      error: { code: 'needs-confirmation' },
    });

    const { notices } = await bed.ok('recover', '--from', 'controller-3', '--yes');
    await bed.sandbox.start('controller-2');
    expect((await bed.run('drift')).differences).toContainEqual(
      expect.objectContaining({ host: 'controller-2', subject: 'etcd-member' }),
    );
    const result = await bed.ok('apply');

    expect(notices.join()).toMatch(/freshest survivor is controller-3.*raft index/);
    expect(outcomes(result)).toMatchObject({ 'controller-1': 'installed', 'controller-2': 'installed' });
    expect(result.ready).toBe(true);
    expect(await bed.members()).toEqual(CONTROLLERS);
    expect((await bed.get(`${CONFIG_MAPS}/kept`)).metadata.uid).toBe(uid);
    expect(await bed.sh('controller-3', 'ls /var/lib/k0sway/backups; cat /etc/k0s/k0s.yaml')).toMatch(
      /^etcd-(?![^]*force-new)/m,
    );
  });

  it('remembers who did what', async () => {
    const { entries } = await bed.ok('history');
    expect(entries).toContainEqual(
      expect.objectContaining({
        subject: 'controller-3',
        by: expect.stringContaining('@'),
        steps: expect.arrayContaining(['Make it the one member of the cluster']),
      }),
    );
    expect(entries).toContainEqual(expect.objectContaining({ subject: 'worker-1', outcome: 'failed' }));
  });

  it.runIf(REAL)('shows etcd’s alarms', async () => {
    const tls = `--cacert ${PKI}/etcd/ca.crt --cert ${PKI}/etcd/peer.crt --key ${PKI}/etcd/peer.key`;
    await bed.sh(
      'controller-3',
      `curl -fsS ${tls} https://127.0.0.1:2379/v3/maintenance/alarm -d '{"action":"ACTIVATE","alarm":"NOSPACE","memberID":"1"}'`,
    );
    expect((await bed.run('status')).hosts[2].etcd.alarms).toEqual(['NOSPACE']);
  });
});
