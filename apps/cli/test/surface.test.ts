import { fileURLToPath } from 'node:url';
import { format } from 'prettier';
import { expect, it } from 'vitest';
import { commands } from '../src/commands/index.js';
import { flagsOf, jsonShapes } from './surface.js';

it('keeps the snapshot of commands, flags and JSON shapes current', async () => {
  const { results, named } = jsonShapes();
  const declare = (text: string) => format(text, { parser: 'typescript', printWidth: 110 });
  const sections = Object.keys(commands)
    .sort()
    .map(async (id) => {
      const result = await declare(`type Json = ${results.get(commands[id]!.name)!}`);
      return `# k0sway ${id.replaceAll(':', ' ')}\n${flagsOf(commands[id]!).join('\n')}\n${result}`;
    });
  const types = await declare(
    [...named.keys()]
      .sort()
      .map((name) => `type ${name} = ${named.get(name)}`)
      .join('\n\n'),
  );
  const snapshot = [...(await Promise.all(sections)), `# Types\n${types}`].join('\n');

  expect(snapshot).not.toMatch(/Json = undefined/);
  await expect(snapshot).toMatchFileSnapshot(
    fileURLToPath(new URL('../../../docs/api/commands.txt', import.meta.url)),
  );
});
