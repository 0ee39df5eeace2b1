import type { Command } from '@oclif/core';

type Flag = Command.Class['flags'][string];

const INTRODUCTION = `# Commands

Generated from the commands' own help. \`npx vitest run --project unit apps/cli -u\` refreshes it, and the
[snapshot](api/commands.txt) of flags and JSON shapes.

Results go to standard output; progress, warnings and questions go to standard error. With \`--json\`, standard
output is one JSON document, on failure too (\`error.code\`, \`error.message\`). \`NO_COLOR\` turns colour off. The
first Ctrl-C stops at a safe point, and the second quits at once.

| Exit | Meaning |
|---|---|
| 0 | Done, in sync, ready |
| 1 | Failed, a connection, login, host key or \`--timeout\` included |
| 2 | Bad usage or a bad file |
| 3 | The answer is no: drift, not ready, preflight problems, or \`plan --check\` found changes |
| 4 | Refused by a safety rule or a plugin, or declined; nothing was changed |
| 130 | Interrupted |

## Shared flags

Every command takes these, and \`--json\`. \`--config\` is for those that read the cluster file.`;

function flagTable(flags: Record<string, Flag> = {}) {
  const rows = Object.entries(flags)
    .filter(([, flag]) => !flag.hidden)
    .map(([name, flag]) => {
      const value = flag.type === 'option' ? ` ${flag.helpValue ?? flag.options?.join('|') ?? 'VALUE'}` : '';
      const remarks = [
        flag.summary ?? flag.description,
        flag.required && 'Required.',
        flag.type === 'option' && flag.multiple && 'Repeats.',
        ['string', 'number'].includes(typeof flag.default) && `Default: ${flag.default}.`,
      ];
      const cells = [
        `\`${flag.char ? `-${flag.char}, ` : ''}--${name}${value}\``,
        remarks.filter(Boolean).join(' '),
      ];
      return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
    });
  return rows.length > 0 ? ['| Flag | Meaning |', '|---|---|', ...rows].join('\n') : '';
}

function section([id, command]: [string, Command.Class]) {
  const name = id.replaceAll(':', ' ');
  const examples = command.examples.map((example) =>
    typeof example === 'string' ? example : example.command,
  );
  return [
    `## k0sway ${name}`,
    [command.summary, command.description].filter(Boolean).join(' '),
    ['```sh', ...examples, '```'].join('\n'),
    ...Object.entries(command.args).map(
      ([argument, { description }]) => `\`${argument.toUpperCase()}\`: ${description}`,
    ),
    flagTable(command.flags),
  ].map((part) => part.replaceAll('<%= config.bin %>', 'k0sway').replaceAll('<%= command.id %>', name));
}

export function reference(commands: Record<string, Command.Class>, shared: Record<string, Flag>) {
  const sorted = Object.entries(commands).sort(([a], [b]) => (a < b ? -1 : 1));
  return [INTRODUCTION, flagTable(shared), ...sorted.flatMap(section)].filter(Boolean).join('\n\n');
}
