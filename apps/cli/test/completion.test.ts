import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, describe, expect, it } from 'vitest';
import { commands } from '../src/commands/index.js';
import { completionScript, type Shell, SHELLS } from '../src/completion.js';

const home = mkdtempSync(join(tmpdir(), 'k0sway-completion-'));
afterAll(() => rmSync(home, { recursive: true }));

const listed = Object.entries(commands).map(([id, { hidden, flags, baseFlags }]) => ({
  id,
  hidden,
  flags: { ...baseFlags, ...flags },
}));

/** Each has its shell complete $LINE, and prints what it offers. zsh completes only on a terminal. */
const ASK: Record<Shell, string> = {
  bash: `source ./script; read -ra COMP_WORDS <<<"$LINE"; [[ $LINE != *' ' ]] || COMP_WORDS+=('')
    COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _k0sway; echo "\${COMPREPLY[@]}"`,
  fish: 'function k0sway; end; source ./script; complete -C "$LINE"',
  zsh: `zmodload zsh/zpty; zpty shell zsh -f -i
    zpty -w shell 'autoload -U compinit; compinit -uD; source ./script; finish() { print FINI""SHED }; zle -N finish; bindkey ^G finish; print REA""DY'
    zpty -r shell said '*READY*'
    zpty -wn shell "$LINE"$'\\t\\a'
    zpty -r shell said '*FINISHED*'; print -r -- "$said"`,
};

describe.each(SHELLS)('%s', (shell) => {
  it.each([
    ['k0sway sup', 'support-bundle'],
    ['k0sway ionos nodepool del', 'delete'],
    ['k0sway apply --yes --dry', '--dry-run'],
    ['k0sway apply -c scr', shell === 'bash' ? '' : 'script'],
  ])('completes "%s"', async (line, expected) => {
    writeFileSync(join(home, 'script'), completionScript(shell, listed as never));
    const { stdout } = await execa(shell, ['-c', ASK[shell]], {
      cwd: home,
      env: { LINE: line, HOME: home, TERM: 'dumb' },
      timeout: 30_000,
    });
    // With nothing offered, bash falls back on file names.
    if (expected) expect(stdout).toContain(expected);
    else expect(stdout).toBe('');
  });
});
