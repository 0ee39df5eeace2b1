import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { callEngine } from '../support/callers.js';
import { patiently } from '../support/environment.js';
import { CONFIG_MAPS, configMap, manifest } from '../support/fixtures.js';
import { cases } from '../support/scenario.js';
import { type Json, type Testbed } from '../support/testbed.js';

const install = (bed: Testbed) => bed.ok('apply');

cases(
  'what was approved, and a run that loses its audience',
  { controllers: 1, workers: 2 },
  install,
  (bed) => {
    const cordoned = async () =>
      (await bed.get('/api/v1/nodes')).items.filter(({ spec }: Json) => spec?.unschedulable);
    const restartWorkers = ['restart', '--host', 'worker-1', '--host', 'worker-2'];

    /** The gate holds the run, and its lock, until `open` is called. */
    const gate = {
      command: 'touch /tmp/at-gate; until [ -e /tmp/go-on ]; do sleep 0.1; done; rm /tmp/at-gate /tmp/go-on',
      reached: () => expect.poll(() => bed.sh('worker-1', 'ls /tmp'), patiently).toContain('at-gate'),
      open: () => bed.sh('worker-1', 'touch /tmp/go-on'),
    };

    it('stops a saved plan whose later round would do more than it showed', async () => {
      await bed.sh('controller-1', 'systemctl stop k0scontroller');
      const before = (await bed.pids())['worker-1'];
      const edit = (spec: Json) => {
        spec.hosts[1].environment = { COLOUR: 'red' };
        spec.manifests = { app: { data: manifest(configMap('unseen')) } };
      };

      const result = await bed.withEdit(edit, async () => {
        expect((await bed.text('plan', '--out', 'plan.json')).stdout).not.toMatch(/COLOUR|unseen/);
        return bed.run('apply', '--plan', 'plan.json');
      });

      expect(result.error).toMatchObject({
        code: 'plan-exceeded',
        message: expect.stringContaining('worker-1'),
      });
      expect((await bed.pids())['worker-1']).toBe(before);
      expect(await bed.get(`${CONFIG_MAPS}/unseen`)).toBeUndefined();
    });

    it('runs no hook when another run has the lock', async () => {
      bed.spec.options.gates = { beforeDrain: [gate.command] };
      await bed.save();
      delete bed.spec.options.gates;
      const first = bed.spawn('restart', '--host', 'worker-1');
      await gate.reached();

      const edit = (spec: Json) =>
        Object.assign(spec.hosts[0], {
          environment: { A: 'b' },
          hooks: { apply: { before: ['touch /tmp/hooked'] } },
        });
      const second = await bed.withEdit(edit, () => bed.run('apply'));
      await gate.open();

      expect((await first).exitCode).toBe(0);
      expect(second).toMatchObject({ exitCode: 4, error: { code: 'locked' } });
      expect(await bed.sh('controller-1', 'ls /tmp')).not.toContain('hooked');
    });

    it.each<[string, (cli: ReturnType<Testbed['spawn']>) => unknown]>([
      ['a hang-up', (cli) => cli.kill('SIGHUP')],
      ['a closed pipe', (cli) => [cli.stdout.destroy(), cli.stderr.destroy()]],
    ])('ends a rollout at a safe point after %s', async (_, strike) => {
      const before = await bed.pids();
      await bed.save();
      const cli = bed.spawn(...restartWorkers);
      let seen = '';
      const restarting = new Promise<void>((resolve) =>
        cli.stderr.on('data', (chunk) => (seen += chunk).includes('worker-1: Restart k0s') && resolve()),
      );
      await Promise.race([restarting, cli]);
      expect(seen).toContain('worker-1: Restart k0s');

      strike(cli);

      expect((await cli).exitCode).toBe(130);
      expect(await cordoned()).toEqual([]);
      expect((await bed.pids())['worker-2']).toBe(before['worker-2']);
      await bed.ok(...restartWorkers);
    });

    it('says so, and leaves no cordon, when its output is full', async () => {
      const options = { cwd: bed.dir, env: bed.environment, extendEnv: false, reject: false };
      const line = [
        '-c',
        '"$@" >/dev/full',
        'sh',
        process.execPath,
        bed.cli,
        'restart',
        '--host',
        'worker-1',
      ];
      const { exitCode, stderr } = await execa('sh', line, options);
      expect(stderr).toContain('The output cannot be written');
      expect(exitCode).not.toBe(0);
      expect(await cordoned()).toEqual([]);
    });

    it('ends at a safe point, without the lock, when onEvent throws', async () => {
      let broken = false;
      const onEvent = ({ type, step }: Json) => {
        if ((broken ||= type === 'step-started' && step.action.kind === 'roll'))
          throw new Error('a faulty listener');
      };
      await expect(callEngine(bed, 'restart', { hosts: ['worker-1'], onEvent })).rejects.toMatchObject({
        code: 'listener-failed',
        message: expect.stringContaining('a faulty listener'),
      });
      expect(await cordoned()).toEqual([]);
      await bed.ok('restart', '--host', 'worker-1');
    });

    it('heeds an abort while confirm waits', { timeout: 30_000 }, async () => {
      const cancel = new AbortController();
      const confirm = () => new Promise(() => setImmediate(() => cancel.abort()));
      await expect(callEngine(bed, 'reset', { signal: cancel.signal, confirm })).rejects.toMatchObject({
        kind: 'interrupted',
      });
    });

    it('holds a saved plan to the cluster that its join token named', async () => {
      await bed.ok('reset', '--host', 'worker-2', '--yes');
      await bed.ok('token', 'create', '--out', 'token');
      bed.list('worker-2');
      bed.name = 'edge';
      bed.spec.k0s = { version: bed.spec.k0s.version, joinToken: { file: 'token' } };
      await bed.ok('plan', '--out', 'plan.json');

      const kubeconfig = gunzipSync(Buffer.from(await readFile(join(bed.dir, 'token'), 'utf8'), 'base64'));
      await bed.write('token', gzipSync(kubeconfig.toString().replace(':6443', ':7443')).toString('base64'));

      bed.spec.options.startTimeout = '5s';
      expect((await bed.run('apply', '--plan', 'plan.json')).error.code).toBe('plan-stale');
    });
  },
);
