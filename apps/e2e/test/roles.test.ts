import { readFile } from 'node:fs/promises';
import { expect, it } from 'vitest';
import { VERSIONS } from '../support/environment.js';
import { CONFIG_MAPS, configMap, releaseFolder } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { type Json, outcomes } from '../support/testbed.js';

scenario('roles, architectures and sources of the binary', { controllers: 2, workers: 2 }, (bed) => {
  const pretend = (host: string, machine: string) =>
    bed.sh(
      host,
      `printf '#!/bin/sh\n[ "$1" = -m ] && echo ${machine} || /bin/uname "$@"' >/usr/local/sbin/uname; chmod +x /usr/local/sbin/uname`,
    );

  it('installs a single node that fetches its own arm binary, checked against the release’s list', async () => {
    bed.spec.k0s.mirror = await bed.sandbox.serve(await releaseFolder(bed, 'new', ['amd64', 'arm64', 'arm']));
    await pretend('controller-1', 'armv7l');
    bed.list('controller-1');
    Object.assign(bed.host('controller-1'), { role: 'single', k0sBinaryPath: undefined });

    expect((await bed.ok('apply')).ready).toBe(true);

    expect(await bed.nodes()).toEqual(['controller-1']);
    expect(
      await bed.sh('controller-1', 'cat /etc/systemd/system/k0scontroller.service.d/env.conf'),
    ).toContain('ETCD_UNSUPPORTED_ARCH=arm');
    expect((await bed.ok('apply')).changed).toBe(false);
  });

  it('refuses a new role unless the host is named, and verifies the replacement first', async () => {
    bed.host('controller-1').role = 'controller+worker';
    const before = await bed.pids();

    expect(await bed.run('apply', '--yes')).toMatchObject({ exitCode: 4, error: { code: 'role-change' } });
    const broken = await bed.withEdit(
      (spec) => (spec.k0s.sha256 = 'b'.repeat(64)),
      () => bed.run('apply', '--confirm-role-change', 'controller-1', '--yes'),
    );
    expect(broken.error.code).toBe('digest-mismatch');
    expect(await bed.pids()).toEqual(before);

    const change = ['apply', '--confirm-role-change', 'controller-1'];
    expect((await bed.run(...change)).error?.code).toBe('needs-confirmation');
    expect((await bed.ok(...change, '--yes')).ready).toBe(true);
    expect((await bed.ok('status')).hosts[0]).toMatchObject({
      role: 'controller+worker',
      node: { ready: true },
    });
  });

  it('adds an arm64 worker from the local cache, in directories of its own', async () => {
    await pretend('worker-1', 'aarch64');
    bed.list('controller-1', 'worker-1');
    Object.assign(bed.host('worker-1'), {
      k0sBinaryPath: undefined,
      uploadBinary: true,
      k0sInstallPath: '/opt/own/k0s',
    });

    expect(outcomes(await bed.ok('apply'))).toEqual({ 'controller-1': 'untouched', 'worker-1': 'installed' });

    expect(await bed.sh('worker-1', '/opt/own/k0s version')).toBe(VERSIONS.new);
    expect((await bed.ok('drift')).inSync).toBe(true);
  });

  it('takes the pods off a controller and keeps its datastore', async () => {
    const { metadata } = await bed.create(CONFIG_MAPS, configMap('kept'));
    bed.host('controller-1').role = 'controller';

    await bed.ok('apply', '--confirm-role-change', 'controller-1');

    expect(await bed.nodes()).toEqual(['worker-1']);
    expect((await bed.get(`${CONFIG_MAPS}/kept`)).metadata.uid).toBe(metadata.uid);
  });

  it('joins a lone worker to a cluster that is managed elsewhere', async () => {
    await bed.ok('token', 'create', '--out', 'token');
    const alone = (spec: Json) =>
      Object.assign(spec, {
        hosts: [bed.host('worker-2')],
        k0s: { version: VERSIONS.new, joinToken: { file: 'token' } },
      });

    await bed.withEdit(alone, async () => {
      expect(await bed.ok('apply')).toMatchObject({ changed: true, ready: true });
      expect(await bed.ok('apply')).toMatchObject({ changed: false, ready: true });
    });

    expect(await bed.nodes()).toEqual(['worker-1', 'worker-2']);
    expect(await bed.sh('worker-2', 'cat /etc/k0s/k0stoken')).not.toContain(
      (await readFile(`${bed.dir}/token`, 'utf8')).trim(),
    );
  });

  it('refuses a host that belongs to another cluster', async () => {
    await bed.withEdit(
      (spec) => (spec.hosts = [bed.host('controller-2')]),
      () => bed.ok('apply'),
    );
    bed.list('controller-1', 'controller-2', 'worker-1');
    expect(await bed.run('apply')).toMatchObject({
      exitCode: 4,
      error: { code: 'foreign-host', message: expect.stringContaining('controller-2') },
    });
  });
});
