import { fileURLToPath } from 'node:url';
import { ClusterCommand } from '@k0sway/plugin-kit';
import { format, resolveConfig } from 'prettier';
import { expect, it } from 'vitest';
import { commands } from '../src/commands/index.js';
import { reference } from './reference.js';

it('gives every command a summary and an example', () => {
  const lacking = Object.entries(commands).filter(
    ([, command]) => !command.summary || !command.examples?.length,
  );
  expect(lacking.map(([id]) => id)).toEqual([]);
});

it('keeps docs/commands.md current', async () => {
  const filepath = fileURLToPath(new URL('../../../docs/commands.md', import.meta.url));
  const page = await format(reference(commands, ClusterCommand.baseFlags), {
    ...(await resolveConfig(filepath)),
    filepath,
  });
  await expect(page).toMatchFileSnapshot(filepath);
});
