import { fileURLToPath } from 'node:url';
import { run, settings } from '@oclif/core';
import { registeredPlugins } from './plugins/registry.js';

/** Commands report their own failures. What arrives here never reached one. */
export async function main(argv: string[], root: string): Promise<void> {
  // A linked plugin runs as it was built, just as an installed one does.
  settings.enableAutoTranspile = false;
  try {
    // The commands that manage plugins load none, so that they can remove a broken one.
    const plugins = /^plugins(:|$)/.test(argv[0] ?? '') ? [] : await registeredPlugins();
    if (plugins.length === 0) await run(argv, { root: fileURLToPath(root), userPlugins: false });
    else await run(argv, await (await import('./plugins/load.js')).loadWithPlugins(root, plugins));
  } catch (error) {
    const { reportStartFailure } = await import('./start-failure.js');
    process.exitCode = reportStartFailure(error, argv);
  }
}
