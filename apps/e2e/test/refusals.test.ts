import { readFile } from 'node:fs/promises';
import { execa } from 'execa';
import { afterEach, expect, it } from 'vitest';
import { REAL } from '../support/environment.js';
import { digestOf } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { type Json } from '../support/testbed.js';

scenario('what fails before anything is changed', { controllers: 1, workers: 1 }, (bed) => {
  const applyWith = (edit: (spec: Json) => unknown, command = 'apply') =>
    bed.withEdit(edit, () => bed.run(command));
  const fetchedFrom = (spec: Json, url: string) => {
    for (const host of spec.hosts) Object.assign(host, { k0sBinaryPath: undefined, k0sDownloadURL: url });
  };

  afterEach(async () => {
    const traces = await bed.everywhere(
      'ls -d /etc/k0s /var/lib/k0sway /usr/local/bin/* /etc/systemd/system/k0s* 2>/dev/null; true',
    );
    expect(Object.values(traces).join('')).toBe('');
  });

  it('a corrupt local binary', async () => {
    const binary = await bed.binary('new');
    const corrupt = await bed.write('served/k0s', (await readFile(binary)).subarray(0, 1000));
    const sha256 = await digestOf(binary);
    const pinned = await applyWith(
      (spec) => ((spec.k0s.sha256 = sha256), (spec.hosts[1].k0sBinaryPath = corrupt)),
    );
    const unpinned = await applyWith((spec) =>
      spec.hosts.forEach((host: Json) => (host.k0sBinaryPath = corrupt)),
    );

    expect(pinned).toMatchObject({
      exitCode: 1,
      error: { code: 'digest-mismatch', message: expect.stringContaining(sha256) },
    });
    expect(unpinned).toMatchObject({ exitCode: 1, error: { code: 'wrong-binary' } });
  });

  it('a corrupt download, which the host itself finds', async () => {
    const url = `${await bed.sandbox.serve(`${bed.dir}/served`)}/k0s`;
    const result = await applyWith((spec) => (fetchedFrom(spec, url), (spec.k0s.sha256 = 'a'.repeat(64))));
    expect(result).toMatchObject({ exitCode: 1, error: { code: 'digest-mismatch' } });
    expect(await bed.sh('worker-1', 'ls -A /usr/local/bin')).toBe('');
  });

  it('a download with no digest to check it against', async () => {
    const url = await bed.sandbox.serve(`${bed.dir}/served`);
    const result = await applyWith((spec) => (fetchedFrom(spec, `${url}/k0s`), (spec.k0s.mirror = url)));
    expect(result).toMatchObject({ exitCode: 4, error: { code: 'no-digest' } });
  });

  it('a wrong key', async () => {
    await execa('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', `${bed.dir}/wrong`]);
    const result = await applyWith((spec) => (spec.hosts[1].ssh.keyPath = `${bed.dir}/wrong`));
    expect(result).toMatchObject({
      exitCode: 1,
      error: { code: 'login-failed', message: expect.stringContaining('worker-1') },
    });
  });

  it('a login without sudo', async () => {
    const result = await applyWith((spec) => (spec.hosts[1].ssh.user = 'nobody-special'));
    expect(result).toMatchObject({
      exitCode: 1,
      error: { code: 'no-privilege', message: expect.stringContaining('sudo') },
    });
  });

  it('a configuration that k0s rejects', async () => {
    const result = await applyWith((spec) => (spec.k0s.config.spec.netwrok = {}));
    expect(result).toMatchObject({
      exitCode: 1,
      error: { code: 'k0s-config-invalid', message: expect.stringContaining('netwrok') },
    });
  });

  it('ranges that overlap', async () => {
    const result = await applyWith((spec) => (spec.k0s.config.spec.network.podCIDR = '10.96.0.0/16'));
    expect(result).toMatchObject({ exitCode: 4, error: { code: 'network-overlap' } });
  });

  it('a port that is closed between hosts', async () => {
    await bed.sh('controller-1', 'iptables -A INPUT -p tcp --dport 6443 -j REJECT');
    const result = await bed.run('apply');
    expect(result).toMatchObject({
      exitCode: 4,
      error: {
        code: 'port-closed',
        message: expect.stringMatching(/worker-1: cannot reach controller-1 .* 6443/),
      },
    });
  });

  it('every problem of preflight at once, each with its cure', async () => {
    await bed.sh('worker-1', 'cat >/etc/machine-id', await bed.sh('controller-1', 'cat /etc/machine-id'));
    await bed.sh('controller-1', 'systemd-run -q systemd-socket-activate -l 9443 -a true');
    await bed.sh(
      'worker-1',
      `printf '#!/bin/sh\necho $(($(/bin/date +%%s) + 600))' >/usr/local/sbin/date; printf '#!/bin/sh\necho s390x' >/usr/local/sbin/uname; chmod +x /usr/local/sbin/*`,
    );
    await bed.sh('worker-1', 'mkdir -p /small && mount -t tmpfs -o size=10m none /small');

    const { exitCode, problems } = await applyWith(
      (spec) => (spec.hosts[1].dataDir = '/small/k0s'),
      'preflight',
    );

    expect(exitCode).not.toBe(0);
    expect(problems.map(({ code }: Json) => code).sort()).toEqual([
      'architecture',
      'clock',
      'disk',
      'duplicate-machine-id',
      'port-closed',
      'port-in-use',
    ]);
    for (const { cure } of problems) expect(cure).not.toBe('');
  });

  it('a changed host key, until it is trusted by its fingerprint', async () => {
    await bed.sandbox.rebuild('worker-1', { newHostKey: true });
    expect(await bed.run('apply')).toMatchObject({ exitCode: 1, error: { code: 'host-key-changed' } });

    const fingerprint = (await bed.sh('worker-1', 'ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key')).split(
      ' ',
    )[1]!;
    expect(
      (await bed.run('trust', 'worker-1', '--fingerprint', `SHA256:${'A'.repeat(43)}`)).exitCode,
    ).not.toBe(0);
    await bed.ok('trust', 'worker-1', '--fingerprint', fingerprint);
    await bed.ok('status');
  });
});

scenario(
  'a controller that is running, but does not listen on all its ports',
  { controllers: 1, workers: 1 },
  (bed) => {
    it('is not taken for one behind a firewall', async () => {
      // The stand-in has no konnectivity, and so looks like a k0s that is still starting it.
      bed.host('controller-1').installFlags = [];
      bed.list('controller-1');
      await bed.ok('apply');
      bed.list('controller-1', 'worker-1');
      expect((await bed.ok('preflight')).problems).toEqual([]);

      await bed.sh('controller-1', 'iptables -A INPUT -p tcp --dport 6443 ! -i lo -j REJECT');

      expect((await bed.run('preflight')).problems).toMatchObject([
        { message: expect.stringContaining('port 6443') },
      ]);
    });
  },
  !REAL,
);
