import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { clusterJsonSchema, defineCluster, loadCluster, renderCluster, starterFile } from '@k0sway/config';
import { addressOf, clusterDocument } from '../scale/document.js';
import type { Case, Scratch } from './case.js';
import {
  environmentDocument,
  hostsDocument,
  MIB,
  stackDocument,
  times,
  writeCluster,
  writeVaultCluster,
} from './inputs.js';

function loading(
  input: Case['input'],
  documentOf: (size: number, scratch: Scratch) => object | Promise<object>,
): Case {
  return {
    work: '`loadCluster`',
    input,
    async prepare(size, scratch) {
      await writeCluster(await documentOf(size, scratch), scratch);
      return () => loadCluster({ cwd: scratch.dir, env: { VALUE: 'set' } });
    },
  };
}

async function pinnedFileDocument(hostCount: number, scratch: Scratch): Promise<object> {
  const content = Buffer.alloc(10 * MIB);
  await scratch.write('images.tar', content);
  const sha256 = createHash('sha256').update(content).digest('hex');
  return clusterDocument(hostCount, {}, { files: [{ src: 'images.tar', dstDir: '/opt', sha256 }] });
}

export const CONFIG: Case[] = [
  {
    work: '`starterFile`',
    input: [100, 'hosts'],
    prepare: async (count) => () => starterFile({ addresses: times(count, addressOf) }),
  },
  { work: '`clusterJsonSchema`', prepare: async () => clusterJsonSchema },
  loading([100, 'hosts'], hostsDocument),
  loading([10, 'hosts that share a pinned file'], pinnedFileDocument),
  loading([100, 'stack files'], stackDocument),
  loading([1000, 'variables'], (count) => environmentDocument(count, () => '${VALUE:-unset}')),
  {
    work: '`loadCluster`',
    input: [200, 'vault references'],
    async prepare(count, scratch) {
      await writeVaultCluster(count, scratch);
      return async () => {
        const { cluster } = await loadCluster({ cwd: scratch.dir, env: scratch.env });
        assert.equal(cluster.secrets.length, count);
      };
    },
  },
  {
    work: '`defineCluster`',
    input: [100, 'hosts'],
    async prepare(count, scratch) {
      const document = await hostsDocument(count, scratch);
      return () => defineCluster(document, { cwd: scratch.dir, env: {} });
    },
  },
  {
    work: '`renderCluster`',
    input: [100, 'stack files'],
    async prepare(count, scratch) {
      const { cluster } = await defineCluster(await stackDocument(count, scratch), {
        cwd: scratch.dir,
        env: {},
      });
      return () => assert.equal(renderCluster(cluster).manifests.length, 3 * count);
    },
  },
];
