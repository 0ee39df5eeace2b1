import type { Case, Scratch } from './case.js';
import { cli, command } from './command.js';
import { times } from './inputs.js';

/** Each has an extension and some commands. */
async function writePlugin(name: string, commandCount: number, scratch: Scratch): Promise<void> {
  const manifest = {
    name,
    version: '1.0.0',
    type: 'module',
    k0sway: { extension: './extension.js' },
    oclif: { commands: './commands' },
  };
  const text = `import { K0swayCommand } from '@k0sway/plugin-kit';\nexport default class extends K0swayCommand { async run() {} }\n`;
  await scratch.write(`${name}/package.json`, JSON.stringify(manifest));
  await scratch.write(`${name}/extension.js`, 'export default { reviewPlan: () => [] };\n');
  await Promise.all(
    times(commandCount, (index) => scratch.write(`${name}/commands/${name}-${index}.js`, text)),
  );
}

async function linkPlugins(count: number, scratch: Scratch): Promise<void> {
  for (const name of times(count, (index) => `p${index}`)) {
    await writePlugin(name, 3, scratch);
    await cli(scratch, `plugins link ${name}`);
  }
}

const writeOne = (commandCount: number, scratch: Scratch): Promise<void> =>
  writePlugin('one', commandCount, scratch);

export const PLUGINS: Case[] = [
  command('plugins install ./one', [5, 'commands'], writeOne),
  command('plugins link ./one', [5, 'commands'], writeOne),
  command('plugins', [4, 'plugins'], linkPlugins),
  command('plugins uninstall p$N', [4, 'plugins'], linkPlugins),
  command('version', [4, 'plugins'], linkPlugins),
];
