import { k0sConfigText } from '@k0sway/config';
import { DAY_MS } from '../../host/shell.js';
import { openArchive, withConfig } from '../archive.js';
import { installVariables, type Run, type StepOf } from '../context.js';

const SAFETY_BACKUPS_KEPT = 3;

export async function keepBackup(run: Run, step: StepOf<'backup'>): Promise<void> {
  const target = run.target(step.host);
  const variables = { ...installVariables(target), PREFIX: 'before-change', KEEP: SAFETY_BACKUPS_KEPT };
  const { stdout } = await run
    .shell(target)
    .run('keep-backup', variables, { timeoutMs: DAY_MS, signal: run.signal });
  run.session.emit({ type: 'notice', message: `${step.host}: the cluster is backed up in ${stdout}.` });
}

export async function restore(run: Run, { host }: StepOf<'restore'>): Promise<void> {
  const target = run.target(host);
  const { restoreFrom } = run.inputs;
  if (!restoreFrom) return;
  const stdin = withConfig(await openArchive(restoreFrom), k0sConfigText(target.config ?? {}));
  await run.shell(target).run('restore', installVariables(target), { stdin, timeoutMs: DAY_MS });
}
