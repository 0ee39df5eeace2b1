import { createHash } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { encodeJoinToken } from '@k0sway/config';
import { Sensitive } from '@k0sway/secrets';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { CLI } from '../../cli.js';
import { addressOf, clusterDocument } from '../scale/document.js';
import type { Case, Scratch } from './case.js';
import { hostsDocument, MIB, times, writeCluster, writeVaultCluster } from './inputs.js';
import { serveCloud, serveFile } from './servers.js';

/** The built CLI in a process of its own, so its start counts. */
function cli({ dir, env }: Scratch, words: string, input = ''): () => Promise<unknown> {
  return () =>
    execa(process.execPath, [CLI, ...words.split(' ')], { cwd: dir, env, extendEnv: false, input });
}

function command(
  words: string,
  input?: Case['input'],
  setUp?: (size: number, scratch: Scratch) => Promise<unknown>,
): Case {
  return {
    work: `\`${words.replace(/ -.*/, '')}\``,
    input,
    async prepare(size, scratch) {
      await setUp?.(size, scratch);
      return cli(scratch, words, 'a value for vault set');
    },
  };
}

async function writeHosts(count: number, scratch: Scratch): Promise<void> {
  await writeCluster(await hostsDocument(count, scratch), scratch);
}

async function writeWorkerConfigs(count: number, scratch: Scratch): Promise<void> {
  const configs = times(count, (index) => ({
    apiVersion: 'bootstrap.cluster.x-k8s.io/v1beta1',
    kind: 'K0sWorkerConfig',
    metadata: { name: `worker-${index}`, annotations: { 'k0sway.io/sha256': 'a'.repeat(64) } },
    spec: { version: 'v1.34.3+k0s.0', files: [{ path: '/etc/motd', content: 'Welcome.' }] },
  }));
  await scratch.write('workers.yaml', configs.map((config) => stringify(config)).join('---\n'));
  const token = new Sensitive('abcdef.0123456789abcdef');
  const joinToken = encodeJoinToken({
    role: 'worker',
    server: 'https://127.0.0.1',
    caCertificate: 'CA',
    token,
  });
  await scratch.write('token', joinToken.reveal());
}

const init: Case = {
  work: '`init`',
  input: [100, 'hosts'],
  prepare: async (count, scratch) => cli(scratch, 'init', times(count, addressOf).join('\n')),
};

const cachePull: Case = {
  work: '`cache pull`',
  input: [10, 'MiB'],
  async prepare(mebibytes, scratch) {
    const binary = Buffer.alloc(mebibytes * MIB, 'k0s');
    const sha256 = createHash('sha256').update(binary).digest('hex');
    const k0s = { version: 'v1.34.3+k0s.0', mirror: await serveFile(binary, scratch), sha256 };
    await writeCluster(clusterDocument(1, { k0s }), scratch);
    return async () => {
      await rm(join(scratch.dir, '.cache'), { recursive: true, force: true });
      await cli(scratch, 'cache pull')();
    };
  },
};

const nodePoolUpdate: Case = {
  work: '`ionos nodepool update --no-wait`',
  input: [50, 'pools'],
  async prepare(count, scratch) {
    await serveCloud(count, scratch);
    let nodeCount = 2;
    const words = 'ionos nodepool update --k8s-cluster prod --k8s-nodepool pool-0 --no-wait --node-count';
    return () => cli(scratch, `${words} ${++nodeCount}`)();
  },
};

export const COMMANDS: Case[] = [
  command('schema'),
  command('completion --shell bash'),
  init,
  command('validate', [100, 'hosts'], writeHosts),
  command('render', [100, 'hosts'], writeHosts),
  command('vault set key', [100, 'secrets'], writeVaultCluster),
  command('vault rekey', [100, 'secrets'], writeVaultCluster),
  cachePull,
  command(
    'bootstrap render -c workers.yaml --join-token-file token --out out',
    [20, 'configs'],
    writeWorkerConfigs,
  ),
  command('ionos nodepool get --k8s-cluster prod', [50, 'pools'], serveCloud),
  nodePoolUpdate,
];
