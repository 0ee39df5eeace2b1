import { createHash } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { loadCluster } from '@k0sway/config';
import { pullCache } from '@k0sway/engine';
import { addressOf, clusterDocument } from '../scale/document.js';
import type { Case, Scratch } from './case.js';
import { cli, command } from './command.js';
import { hostsDocument, MIB, times, writeCluster, writeVaultCluster } from './inputs.js';
import { serveFile } from './servers.js';

async function writeHosts(count: number, scratch: Scratch): Promise<void> {
  await writeCluster(await hostsDocument(count, scratch), scratch);
}

const init: Case = {
  work: '`init`',
  input: [100, 'hosts'],
  prepare: async (count, scratch) => () => cli(scratch, 'init', times(count, addressOf).join('\n')),
};

function pulling(work: string, pull: (scratch: Scratch) => Promise<unknown>): Case {
  return {
    work,
    input: [10, 'MiB'],
    async prepare(mebibytes, scratch) {
      const binary = Buffer.alloc(mebibytes * MIB, 'k0s');
      const sha256 = createHash('sha256').update(binary).digest('hex');
      const k0s = { version: 'v1.34.3+k0s.0', mirror: await serveFile(binary, scratch), sha256 };
      await writeCluster(clusterDocument(1, { k0s }), scratch);
      return async () => {
        await rm(join(scratch.dir, '.cache'), { recursive: true, force: true });
        await pull(scratch);
      };
    },
  };
}

export const COMMANDS: Case[] = [
  command('version'),
  command('schema'),
  command('completion --shell bash'),
  init,
  command('validate', [100, 'hosts'], writeHosts),
  command('render', [100, 'hosts'], writeHosts),
  command('vault recipient'),
  command('vault set key', [100, 'secrets'], writeVaultCluster),
  command('vault rekey', [100, 'secrets'], writeVaultCluster),
  pulling('`cache pull`', (scratch) => cli(scratch, 'cache pull')),
  pulling('`pullCache`', async ({ dir, env }) =>
    pullCache((await loadCluster({ cwd: dir, env })).cluster, { env }),
  ),
];
