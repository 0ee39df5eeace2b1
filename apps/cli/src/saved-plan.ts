import { readFile } from 'node:fs/promises';
import type { ApplyOptions, Plan, Selection } from '@k0sway/engine';
import { K0swayError, messageOf, updatePrivateFile } from '@k0sway/secrets';

interface SavedPlan extends Plan {
  selection?: Selection;
}

export function savePlan(path: string, plan: Plan, { hosts, pool, tag }: Selection): Promise<void> {
  const saved: SavedPlan = { ...plan, selection: { hosts, pool, tag } };
  return updatePrivateFile(path, () => `${JSON.stringify(saved, null, 2)}\n`);
}

/** The steps in the file are never run: the engine plans again, and goes on only if it gets the same. */
export async function readPlan(path: string): Promise<ApplyOptions> {
  try {
    const { format, fingerprint, selection } = JSON.parse(await readFile(path, 'utf8')) as SavedPlan;
    if (format !== 1 || typeof fingerprint !== 'string') throw new SyntaxError('Unknown format');
    return {
      savedPlan: { fingerprint },
      ...(selection?.hosts && { hosts: selection.hosts.map(String) }),
      ...(selection?.pool && { pool: selection.pool }),
      ...(selection?.tag && { tag: selection.tag }),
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
