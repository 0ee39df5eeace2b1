import { stat } from 'node:fs/promises';
import { expect, it } from 'vitest';
import { CONFIG_MAPS, configMap } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { outcomes } from '../support/testbed.js';

const CONTROLLERS = ['controller-1', 'controller-2', 'controller-3'];

scenario('hosts that come and go', { controllers: 3, workers: 2 }, (bed) => {
  const follows = (worker: string) => bed.sh(worker, 'grep server: /var/lib/k0s/kubelet.conf');
  let uid: string;

  it('grows from one controller to three, with a backup first', async () => {
    bed.list('controller-1', 'worker-1');
    await bed.ok('apply');
    uid = (await bed.create(CONFIG_MAPS, configMap('kept'))).metadata.uid;
    const before = await bed.pids();
    bed.list(...CONTROLLERS, 'worker-1', 'worker-2');

    expect((await bed.text('plan')).all).toContain('suspends etcd');
    await bed.ok('apply');

    expect(await bed.members()).toEqual(CONTROLLERS);
    expect(await bed.pids()).toMatchObject(before);
    expect(await bed.sh('controller-1', 'ls /var/lib/k0sway/backups')).toMatch(/tar.gz$/);
  });

  it('reports a host that has left the file, and removes it only when told to', async () => {
    bed.list(...CONTROLLERS, 'worker-1');
    expect(await bed.ok('apply')).toMatchObject({
      changed: false,
      notices: [expect.stringContaining('worker-2')],
    });
    expect(await bed.run('drift')).toMatchObject({
      exitCode: 3,
      differences: [{ subject: 'node', key: 'worker-2' }],
    });

    bed.list(...CONTROLLERS, 'worker-1', 'worker-2');
    bed.host('worker-2').reset = true;
    expect(outcomes(await bed.ok('apply'))['worker-2']).toBe('removed');
    expect(await bed.nodes()).toEqual(['worker-1']);
    expect((await bed.ok('apply')).changed).toBe(false);
    bed.list(...CONTROLLERS, 'worker-1');
  });

  it('never founds a second cluster beside a controller that does not answer', async () => {
    const result = await bed.withEdit(
      (spec) =>
        (spec.hosts = [
          { ...bed.host('worker-2'), role: 'controller', reset: false },
          { ...spec.hosts[0], ssh: { ...spec.hosts[0].ssh, port: 1 } },
        ]),
      () => bed.run('apply', '--skip-unreachable'),
    );
    expect(result).toMatchObject({ exitCode: 1, error: { code: 'unreachable' } });
    expect(await bed.sh('worker-2', 'ls /usr/local/bin')).toBe('');
  });

  it('replaces a wiped controller, clearing its stale member', async () => {
    await bed.sandbox.rebuild('controller-1');
    bed.via = 'controller-2';

    const result = await bed.ok('apply');

    expect(outcomes(result)['controller-1']).toBe('installed');
    expect(result.ready).toBe(true);
    expect(await bed.members()).toEqual(CONTROLLERS);
  });

  it('moves the workers before it removes the controller that they follow', async () => {
    expect(await follows('worker-1')).toContain(bed.sandbox.host('controller-1').address);

    await bed.ok('reset', '--host', 'controller-1', '--yes');

    expect(await bed.members()).toEqual(['controller-2', 'controller-3']);
    expect(await follows('worker-1')).toContain(bed.sandbox.host('controller-2').address);
    expect((await bed.ok('apply')).ready).toBe(true);
  });

  it('brings back a cluster that is wholly stopped', async () => {
    await bed.everywhere('systemctl stop "k0s*"');
    expect(await bed.ok('apply')).toMatchObject({ changed: true, ready: true });
    expect((await bed.ok('drift')).inSync).toBe(true);
  });

  it('backs up, refuses to restore onto the live cluster, and restores onto empty hosts', async () => {
    const { recipient } = await bed.ok('vault', 'recipient');
    const { path } = await bed.ok('backup', '--recipient', recipient);
    expect((await stat(path)).mode & 0o777).toBe(0o600);
    expect(await bed.run('restore', path, '--yes')).toMatchObject({
      exitCode: 4,
      error: { code: 'cluster-exists' },
    });

    await bed.ok('reset', '--yes');
    expect((await bed.ok('restore', path, '--yes')).ready).toBe(true);

    expect(await bed.members()).toEqual(CONTROLLERS);
    expect((await bed.get(`${CONFIG_MAPS}/kept`)).metadata.uid).toBe(uid);
  });

  it('restores k0s’s own archive onto a new address, and reattaches the workers', async () => {
    const path = await bed.write(
      'own.tar.gz',
      Buffer.from(await bed.sh('controller-1', 'k0s backup --save-path - | base64'), 'base64'),
    );
    await Promise.all(CONTROLLERS.map((name) => bed.sandbox.rebuild(name)));
    bed.list('controller-3', 'worker-1');
    bed.via = 'controller-3';
    expect(await bed.run('apply')).toMatchObject({ exitCode: 4, error: { code: 'controllers-lost' } });

    expect((await bed.ok('restore', path, '--yes')).ready).toBe(true);

    expect((await bed.get(`${CONFIG_MAPS}/kept`)).metadata.uid).toBe(uid);
    expect(await follows('worker-1')).toContain(bed.sandbox.host('controller-3').address);
  });
});
