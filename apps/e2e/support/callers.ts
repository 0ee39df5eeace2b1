// The other ways in which k0sway is called: from a terminal, and as a library.
import { join } from 'node:path';
import { execa } from 'execa';
import { OTHER_BUILD } from './environment.js';
import type { Json, Testbed } from './testbed.js';

/** Runs the CLI on a pseudo-terminal, and answers its first question. */
export async function onTerminal(bed: Testbed, command: string, answer: string) {
  await bed.save();
  const session = execa('script', ['-qec', `"$NODE" "$CLI" ${command}`, '/dev/null'], {
    cwd: bed.dir,
    env: { ...bed.environment, NODE: process.execPath, CLI: bed.cli },
    extendEnv: false,
    reject: false,
  });
  let seen = '';
  const answerOnce = (chunk: Buffer) => {
    if (!/\[y\/N\]|go ahead:/.test((seen += chunk))) return;
    session.stdout.off('data', answerOnce);
    session.stdin.write(`${answer}\n`);
  };
  session.stdout.on('data', answerOnce);
  return session;
}

/** Calls an operation of the engine on the file. */
export async function callEngine(bed: Testbed, operation: string, options: Json = {}) {
  const [config, engine]: Json[] = await Promise.all(
    OTHER_BUILD
      ? ['config', 'engine'].map((name) => import(join(OTHER_BUILD!, 'packages', name, 'dist/index.js')))
      : [import('@k0sway/config'), import('@k0sway/engine')],
  );
  const env = bed.environment;
  const { cluster } = await config.loadCluster({ paths: [await bed.save()], env });
  return engine[operation](cluster, { env, ...options });
}
