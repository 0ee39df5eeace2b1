import { fileURLToPath } from 'node:url';
import { Config, run, settings } from '@oclif/core';
import { registeredPlugins } from './plugins/registry.js';

/** Commands report their own failures. What arrives here never reached one. */
export async function main(words: string[], root: string): Promise<void> {
  const argv = words[0] === 'help' ? [...words.slice(1), '--help'] : words;
  const withoutPlugins = { root: fileURLToPath(root), userPlugins: false };
  // A linked plugin runs as it was built, just as an installed one does.
  settings.enableAutoTranspile = false;
  let config: Config | undefined;
  try {
    // The commands that manage plugins load none, so that they can remove a broken one.
    const plugins = /^plugins(:|$)/.test(argv[0] ?? '') ? [] : await registeredPlugins();
    if (plugins.length > 0) config = await (await import('./plugins/load.js')).loadWithPlugins(root, plugins);
    await run(argv, config ?? withoutPlugins);
  } catch (error) {
    const { reportStartFailure } = await import('./start-failure.js');
    const { commandIDs } = config ?? (await Config.load(withoutPlugins));
    process.exitCode = reportStartFailure(error, argv, commandIDs);
  }
}
