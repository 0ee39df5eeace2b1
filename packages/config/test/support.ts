import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { loadCluster, type LoadOptions } from '../src/index.js';

type Files = Record<string, string | Buffer>;
type Options = LoadOptions & { files?: Files };

export const SEEDED = { seed: 7, numRuns: 300 };
export const HEADER = 'apiVersion: k0sway/v1\nkind: Cluster\n';

/** A file of one controller. `host` holds further fields of it, on line 5; `spec` starts on line 6. */
export function file({ host = '', spec = '' } = {}) {
  return `${HEADER}spec:\n  hosts:\n  - { role: controller, ssh: { address: 192.0.2.1 }, ${host} }\n  ${spec}\n`;
}

/** A file whose hosts start on line 5, one to a line. */
export function withHosts(...hosts: string[]) {
  return `${HEADER}spec:\n  hosts:\n${hosts.map((host) => `  - { ${host} }\n`).join('')}`;
}

export async function folder(files: Files) {
  const root = await mkdtemp(join(tmpdir(), 'k0sway-config-'));
  onTestFinished(() => rm(root, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(root, name)), { recursive: true });
    await writeFile(join(root, name), content, { mode: 0o600 });
  }
  return root;
}

export async function load(text: string | Buffer, { files, ...options }: Options = {}) {
  const cwd = await folder({ 'k0sway.yaml': text, ...files });
  const { cluster, warnings } = await loadCluster({ cwd, ...options, env: { HOME: cwd, ...options.env } });
  const secrets = cluster.secrets.map((secret) => secret.reveal());
  return { cluster, host: cluster.hosts[0]!, cwd, secrets, warnings: warnings.map(({ message }) => message) };
}

export async function problems(text: string | Buffer, options?: Options): Promise<string[]> {
  const error = await load(text, options).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'invalid-config', kind: 'usage' });
  return error.message.split('\n');
}
