import assert from 'node:assert/strict';
import { join } from 'node:path';
import {
  createAuthority,
  customResourceDefinitions,
  loadResources,
  renderBootstrap,
  resolveBootstrapConfigs,
} from '@k0sway/bootstrap';
import { defineCluster, encodeJoinToken } from '@k0sway/config';
import { Sensitive } from '@k0sway/secrets';
import { stringify } from 'yaml';
import { clusterDocument } from '../scale/document.js';
import type { Case, Scratch } from './case.js';
import { command } from './command.js';
import { times } from './inputs.js';

const CONFIGS: Case['input'] = [20, 'configs'];

const joinToken = encodeJoinToken({
  role: 'worker',
  server: 'https://127.0.0.1',
  caCertificate: 'CA',
  token: new Sensitive('abcdef.0123456789abcdef'),
});

async function writeWorkerConfigs(count: number, scratch: Scratch): Promise<void> {
  const configs = times(count, (index) => ({
    apiVersion: 'bootstrap.cluster.x-k8s.io/v1beta1',
    kind: 'K0sWorkerConfig',
    metadata: { name: `worker-${index}`, annotations: { 'k0sway.io/sha256': 'a'.repeat(64) } },
    spec: { version: 'v1.34.3+k0s.0', files: [{ path: '/etc/motd', content: 'Welcome.' }] },
  }));
  await scratch.write('workers.yaml', configs.map((config) => stringify(config)).join('---\n'));
  await scratch.write('token', joinToken.reveal());
}

export const BOOTSTRAP: Case[] = [
  command('bootstrap render -c workers.yaml --join-token-file token --out out', CONFIGS, writeWorkerConfigs),
  {
    work: '`loadResources` and `renderBootstrap`',
    input: CONFIGS,
    async prepare(count, scratch) {
      await writeWorkerConfigs(count, scratch);
      return async () => {
        const resources = await loadResources({ paths: [join(scratch.dir, 'workers.yaml')] });
        assert.equal((await renderBootstrap(resources, { joinToken })).rendered.length, count);
      };
    },
  },
  {
    work: '`resolveBootstrapConfigs`',
    input: [100, 'hosts'],
    async prepare(count, scratch) {
      await writeWorkerConfigs(count, scratch);
      const document = clusterDocument(count);
      const hosts = document.spec.hosts.map((host, index) => {
        const bootstrap = { kind: 'K0sWorkerConfig', name: `worker-${index}`, file: 'workers.yaml' };
        return host.role === 'worker' ? { ...host, bootstrap } : host;
      });
      const spec = { ...document.spec, k0s: { version: 'v1.34.3+k0s.0' }, hosts };
      const { cluster } = await defineCluster({ ...document, spec }, { cwd: scratch.dir, env: {} });
      return () => resolveBootstrapConfigs(cluster, { env: {} });
    },
  },
  { work: '`createAuthority`', prepare: async () => () => createAuthority('ca') },
  { work: '`customResourceDefinitions`', prepare: async () => customResourceDefinitions },
];
