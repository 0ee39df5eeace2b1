import type { Command } from '@oclif/core';

export const SHELLS = ['bash', 'zsh', 'fish'] as const;
export type Shell = (typeof SHELLS)[number];

type Listed = Pick<Command.Loadable, 'id' | 'hidden' | 'flags'>;
/** What may follow each sequence of words: `k0sway vault` gives its commands, `k0sway vault set` its flags. */
type Choices = Map<string, Set<string>>;

export function completionScript(shell: Shell, commands: readonly Listed[]): string {
  const choices = choicesOf(commands);
  if (shell === 'fish') return fish(choices);
  return shell === 'zsh' ? `autoload -U +X bashcompinit && bashcompinit\n${bash(choices)}` : bash(choices);
}

function choicesOf(commands: readonly Listed[]): Choices {
  const choices: Choices = new Map();
  const offer = (words: string[], choice: string): void => {
    const typed = ['k0sway', ...words].join(' ');
    choices.set(typed, (choices.get(typed) ?? new Set<string>()).add(choice));
  };
  for (const { id, flags } of commands.filter(({ hidden }) => !hidden)) {
    const words = id.split(':');
    words.forEach((word, index) => offer(words.slice(0, index), word));
    for (const [name, { hidden }] of Object.entries(flags)) if (!hidden) offer(words, `--${name}`);
  }
  return choices;
}

function bash(choices: Choices): string {
  const cases = [...choices].map(([typed, next]) => `      '${typed}') choices='${[...next].join(' ')}' ;;`);
  return `_k0sway() {
  local typed=k0sway choices index current="\${COMP_WORDS[COMP_CWORD]}"
  for ((index = 1; index <= COMP_CWORD; index++)); do
    case "$typed" in
${cases.join('\n')}
    esac
    typed="$typed \${COMP_WORDS[index]}"
  done
  COMPREPLY=()
  if [[ $choices != -* || $current == -* ]]; then
    COMPREPLY=($(compgen -W "$choices" -- "$current"))
  fi
}
complete -o default -F _k0sway k0sway`;
}

function fish(choices: Choices): string {
  const rules = [...choices].flatMap(([typed, next]) =>
    [...next].map((choice) => {
      const words = typed.split(' ').slice(1).join(' ');
      return choice.startsWith('--')
        ? `complete -c k0sway -n 'string match -q "${words} *" -- (__k0sway_typed)' -l ${choice.slice(2)}`
        : `complete -c k0sway -n 'test (__k0sway_typed) = "${words} "' -f -a ${choice}`;
    }),
  );
  return [
    'function __k0sway_typed',
    '  set -l words (commandline -opc)',
    '  echo "$words[2..] "',
    'end',
    ...rules,
  ].join('\n');
}
