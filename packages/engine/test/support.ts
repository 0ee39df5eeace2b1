import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { reveal } from '@k0sway/secrets';
import type { Command } from '@k0sway/transport';
import { onTestFinished } from 'vitest';
import type { EngineOptions } from '../src/session.js';

export const SEEDED = { seed: 7, numRuns: 200 };

export async function folder() {
  const root = await mkdtemp(join(tmpdir(), 'k0sway-engine-'));
  onTestFinished(() => rm(root, { recursive: true }));
  return root;
}

/** Options under which every command is answered with sections, and nothing is stored. */
export function answering(sectionsFor: (variables: Record<string, string>) => Record<string, string>) {
  const run = ({ variables = {} }: Command) => {
    const plain = Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, reveal(value)]));
    const parts = Object.entries(sectionsFor(plain)).map(
      ([name, text]) => `\n${plain.BOUNDARY} ${name}\n${text}`,
    );
    return Promise.resolve({ exitCode: 0, stdout: parts.join(''), stderr: '' });
  };
  const nothing = () => Promise.resolve(undefined);
  return {
    connector: { open: () => ({ run, close: nothing }), close: nothing },
    store: { read: nothing, write: nothing },
    env: {},
  } satisfies EngineOptions;
}
