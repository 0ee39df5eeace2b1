import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { K0swayError, Sensitive } from '@k0sway/secrets';

/** Opens the text in the user's editor, from a private folder that is removed afterwards. */
export async function editInEditor(text: Sensitive, env: NodeJS.ProcessEnv): Promise<Sensitive> {
  const { spawnSync } = await import('node:child_process');
  const editor = env.VISUAL || env.EDITOR || 'vi';
  const folder = await mkdtemp(join(tmpdir(), 'k0sway-'));
  const path = join(folder, 'k0s.yaml');
  try {
    await writeFile(path, text.reveal(), { mode: 0o600 });
    // As in git, the variable is a shell command. The editor draws on standard error, which leaves --json alone.
    const { status } = spawnSync('sh', ['-c', `${editor} "$1"`, 'sh', path], { stdio: [0, 2, 2], env });
    if (status === 0) return new Sensitive(await readFile(path, 'utf8'));
    throw new K0swayError('editor-failed', `${editor} failed, so nothing was changed.`, {
      hint: 'Name your editor in VISUAL or EDITOR.',
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
