import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { CLI } from '../cli.js';
import { measure } from './measure.js';
import type { Sample } from './results.js';
import type { Settings } from './run-suite.js';

const SAMPLES = 11;

export const START_UP_ROWS = [
  { id: 'help/local', title: '`--help`, against bare Node', words: ['--help'] },
  { id: 'validate/local', title: '`validate`, against bare Node', words: ['validate'] },
];

const SMALL_FILE = stringify({
  apiVersion: 'k0sctl.k0sproject.io/v1beta1',
  kind: 'Cluster',
  metadata: { name: 'bench' },
  spec: {
    hosts: ['controller', 'worker', 'worker'].map((role, index) => ({
      role,
      ssh: { address: '127.0.0.1', port: index + 1 },
    })),
    k0s: { version: 'v1.34.3+k0s.0' },
  },
});

/** Times the commands that contact no host, in turn with a Node that does nothing. */
export async function runStartUp({ wants, recorder }: Settings): Promise<void> {
  const dir = await mkdtemp(join(tmpdir(), 'k0sway-bench-'));
  const node = (...words: string[]): Promise<Sample> =>
    measure({ command: [process.execPath, ...words], dir });
  try {
    await writeFile(join(dir, 'k0sway.yaml'), SMALL_FILE);
    await writeFile(join(dir, 'empty.js'), '');
    for (const { id, title, words } of START_UP_ROWS.filter((row) => wants(row.id))) {
      for (let count = 0; count < SAMPLES; count++) {
        recorder.add(id, title, 'floor', await node('empty.js'));
        recorder.add(id, title, 'k0sway', await node(CLI, ...words));
      }
    }
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}
