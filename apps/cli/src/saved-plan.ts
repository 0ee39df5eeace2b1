import type { ApplyOptions, Plan, Selection } from '@k0sway/engine';
import { K0swayError, messageOf, type OutputKind, saveOutput } from '@k0sway/secrets';
import { readFile } from 'node:fs/promises';

interface SavedPlan extends Plan {
  selection?: Selection;
}

const SAVED_PLAN: OutputKind = {
  name: 'a saved plan',
  matches: (text) => /^\{\s*"format": \d+,\s*"cluster":/.test(text) && text.includes('"fingerprint":'),
};

export function savePlan(path: string, plan: Plan, { hosts, pool, tag }: Selection): Promise<void> {
  const saved: SavedPlan = { ...plan, selection: { hosts, pool, tag } };
  return saveOutput(path, `${JSON.stringify(saved, null, 2)}\n`, SAVED_PLAN);
}

/** The steps in the file are never run: the engine plans again, and goes on only if it gets the same. */
export async function readPlan(path: string): Promise<ApplyOptions> {
  try {
    const { format, fingerprint, selection } = JSON.parse(await readFile(path, 'utf8')) as SavedPlan;
    if (format !== 1 || typeof fingerprint !== 'string') throw new SyntaxError('Unknown format');
    return {
      savedPlan: { fingerprint },
      ...(selection?.hosts && { hosts: selection.hosts.map(String) }),
      ...(selection?.pool !== undefined && { pool: selection.pool }),
      ...(selection?.tag !== undefined && { tag: selection.tag }),
    };
  } catch (error) {
    // A parser's message quotes the file, which may be some secret given by mistake.
    const cause =
      error instanceof SyntaxError || error instanceof TypeError
        ? 'it is not a plan of this version.'
        : messageOf(error);
    throw new K0swayError('invalid-plan', `Cannot use ${path}: ${cause}`, {
      kind: 'usage',
      hint: 'Make one with `k0sway plan --out FILE`.',
    });
  }
}
