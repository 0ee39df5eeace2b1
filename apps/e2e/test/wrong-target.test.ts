import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { callEngine, onTerminal } from '../support/callers.js';
import { CONFIG_MAPS, configMap, manifest } from '../support/fixtures.js';
import { cases } from '../support/scenario.js';
import { type Json, type Testbed } from '../support/testbed.js';

async function buildProd(bed: Testbed) {
  bed.name = 'prod';
  bed.list('controller-1', 'worker-1', 'worker-2');
  bed.spec.manifests = { shop: { data: manifest(configMap('orders')) } };
  await bed.ok('apply');
}

cases('the wrong target', { controllers: 2, workers: 2 }, buildProd, (bed) => {
  const forgetStore = () => rm(join(bed.dir, '.k0sway'), { recursive: true, force: true });
  const refusedAs = (code: string) => ({ exitCode: 4, error: { code } });

  it('takes an empty selector for bad usage', async () => {
    const before = await bed.pids();
    for (const selector of [
      ['--pool', ''],
      ['--tag', ' '],
      ['--host', ''],
      ['--host', ','],
    ]) {
      expect((await bed.run('reset', ...selector, '--yes')).exitCode, selector.join()).toBe(2);
    }
    expect(await bed.pids()).toEqual(before);
  });

  it('takes an empty list of hosts for bad usage in the library', async () => {
    const before = await bed.pids();
    for (const operation of ['reset', 'restart', 'apply', 'backup'])
      await expect(callEngine(bed, operation, { hosts: [] })).rejects.toMatchObject({ kind: 'usage' });
    expect(await bed.pids()).toEqual(before);
  });

  it('refuses a renamed copy of the file, on a machine that has never seen the cluster', async () => {
    await forgetStore();
    bed.name = 'staging';
    await bed.withEdit(
      (spec) => delete spec.manifests,
      async () => {
        for (const command of [['apply'], ['reset'], ['restart'], ['token', 'create', '--out', 'token']])
          expect(await bed.run(...command, '--yes'), command[0]).toMatchObject(refusedAs('wrong-cluster'));
      },
    );
    bed.name = 'prod';
    expect(await bed.get(`${CONFIG_MAPS}/orders`)).toBeDefined();
  });

  it('renames a cluster when told its old name, and restarts nothing', async () => {
    const before = await bed.pids();
    bed.name = 'live';
    await bed.ok('apply', '--renamed-from', 'prod');
    expect((await bed.ok('apply')).changed).toBe(false);

    bed.name = 'prod';
    expect(await bed.run('apply')).toMatchObject(refusedAs('wrong-cluster'));
    await bed.ok('apply', '--renamed-from', 'live');
    expect(await bed.pids()).toEqual(before);
  });

  it('changes no machine that is another host', async () => {
    const before = await bed.pids();
    await forgetStore();
    for (const other of [2, 0]) {
      const swap = ({ hosts }: Json) => ([hosts[1].ssh, hosts[other].ssh] = [hosts[other].ssh, hosts[1].ssh]);
      for (const command of ['reset', 'restart']) {
        const result = await bed.withEdit(swap, () => bed.run(command, '--host', 'worker-1', '--yes'));
        expect(result).toMatchObject(refusedAs('wrong-host'));
      }
    }
    expect(await bed.pids()).toEqual(before);
  });

  it('refuses another cluster of the same name than the one that it remembers', async () => {
    const elsewhere = (spec: Json) => (spec.hosts = [bed.host('controller-2')]);
    await bed.withEdit(elsewhere, () => bed.ok('apply'));
    await forgetStore();
    await bed.ok('apply');

    expect(await bed.withEdit(elsewhere, () => bed.run('reset', '--yes'))).toMatchObject(
      refusedAs('wrong-cluster'),
    );
    expect(await bed.sh('controller-2', 'systemctl is-active k0scontroller')).toBe('active');
  });

  it('names the cluster in a plan, and removes all of it only for its name, typed', async () => {
    for (const form of [[], ['--markdown']])
      expect((await bed.text('plan', ...form)).stdout).toContain('prod');

    expect(await onTerminal(bed, 'reset', 'y')).toMatchObject({
      exitCode: 4,
      stdout: expect.stringContaining('the whole cluster prod'),
    });
    expect(await bed.get(`${CONFIG_MAPS}/orders`)).toBeDefined();

    expect((await onTerminal(bed, 'reset', 'prod')).exitCode).toBe(0);
    expect(await bed.pids()).toEqual({ 'controller-1': '', 'worker-1': '', 'worker-2': '' });
  });
});
