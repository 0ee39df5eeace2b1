import { POD_IMAGE } from '@k0sway/testing';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { REAL } from '../support/environment.js';
import { chart, secret } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { type Json, type Testbed } from '../support/testbed.js';

/** Serves a chart whose pod does not start without the Secret that its values name. */
async function repository(bed: Testbed) {
  const container = {
    name: 'main',
    image: POD_IMAGE,
    imagePullPolicy: 'Never',
    command: ['sleep', '3600'],
    envFrom: [{ secretRef: { name: '{{ .Values.secret }}' } }],
  };
  const spec = { containers: [container], terminationGracePeriodSeconds: 0 };
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: '{{ .Release.Name }}' }, spec };
  const about = { apiVersion: 'v2', name: 'needy', version: '1.0.0' };
  await bed.write('charts/needy/Chart.yaml', stringify(about));
  await bed.write('charts/needy/templates/pod.yaml', stringify(pod));
  await execa('tar', ['-czf', 'needy.tgz', 'needy'], { cwd: `${bed.dir}/charts` });
  await bed.write(
    'charts/index.yaml',
    stringify({ apiVersion: 'v1', entries: { needy: [{ ...about, urls: ['needy.tgz'] }] } }),
  );
  return { name: 'local', url: await bed.sandbox.serve(`${bed.dir}/charts`) };
}

function needy(name: string, secretName: string) {
  return chart(name, { chartname: 'local/needy', namespace: 'apps', values: { secret: secretName } });
}

scenario(
  'a chart that needs a Secret',
  { controllers: 1, workers: 1 },
  (bed) => {
    const helm: Json = {};
    const phase = async (name: string) =>
      (await bed.get(`/api/v1/namespaces/apps/pods/${name}`)).status.phase;

    it('gets it from the same file, in a namespace that is not there yet', async () => {
      Object.assign(helm, { repositories: [await repository(bed)], charts: [needy('first', 'login')] });
      bed.spec.k0s.config.spec.extensions = { helm };
      bed.documents = [{ ...secret('login'), metadata: { name: 'login', namespace: 'apps' } }];
      bed.spec.options.wait = { timeout: '90s' };

      await bed.ok('apply');

      expect(await phase('first')).toBe('Running');
    });

    it('is corrected without waiting for Helm to give up', async () => {
      helm.charts.push(needy('second', 'misspelt'));
      const stuck = await bed.withEdit(
        (spec) => (spec.options.wait.timeout = '15s'),
        () => bed.run('apply'),
      );
      expect(stuck.error.code).toBe('chart-failed');
      expect(await phase('second')).toBe('Pending');
      helm.charts[1] = needy('second', 'login');

      await bed.ok('apply');

      expect(await phase('second')).toBe('Running');
    });
  },
  REAL,
);
