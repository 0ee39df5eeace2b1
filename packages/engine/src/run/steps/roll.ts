import { isK0swayError, K0swayError } from '@k0sway/secrets';
import type { Target } from '../../declare/declaration.js';
import type { Output } from '../../host/shell.js';
import { lifeOf } from '../../plan/roll.js';
import type { Run, StepOf } from '../context.js';
import { healthVariables } from '../health.js';
import { pollUntilClear } from '../poll.js';
import { takeTurn } from '../turn.js';
import { swapAndRestart } from './change.js';
import { runCommands } from './hooks.js';
import { awaitStart } from './start.js';

const REBOOT_PATIENCE_MS = 15 * 60_000;

function onHost(
  run: Run,
  target: Target,
  action: 'required' | 'mark' | 'boot-id' | 'reboot',
  mark = '',
): Promise<Output> {
  return run
    .shell(target)
    .run('roll', { ACTION: action, MARK: mark }, { timeoutMs: action === 'boot-id' ? 10_000 : undefined });
}

export async function roll(run: Run, step: StepOf<'roll'>): Promise<void> {
  const { reboot, ifRequired, progress, mark } = step.action;
  const target = run.target(step.host);
  const { patchCommand } = run.inputs;
  const unneeded = async (): Promise<boolean> =>
    ifRequired && progress === 'none' && !(await onHost(run, target, 'required')).sections.has('required');

  if (!patchCommand && (await unneeded())) run.progress(step, 'it asks for no reboot');
  else {
    await takeTurn(run, step, async () => {
      if (progress === 'cycled') return awaitStart(run, target);
      if (patchCommand && progress === 'none') {
        run.progress(step, 'patching');
        await runCommands(run.session, target.host, [patchCommand], {
          code: 'patch-failed',
          name: '--run',
          privileged: true,
        });
        if (await unneeded()) return;
      }
      await onHost(run, target, 'mark', `${mark} ${lifeOf(target.facts, reboot)}`);
      run.progress(step, reboot ? 'rebooting' : 'restarting');
      await (reboot ? rebootHost(run, target) : swapAndRestart(run, target, { swap: {}, undo: 'files' }));
    });
  }
  await onHost(run, target, 'mark', `${mark} done`);
}

/** Only a new boot id shows that it happened. */
async function rebootHost(run: Run, target: Target): Promise<void> {
  const away = (error: unknown): undefined => {
    if (isK0swayError(error) && error.code.startsWith('host-key')) throw error;
  };
  await onHost(run, target, 'reboot').catch((error: unknown) => {
    if (!isK0swayError(error) || error.code !== 'connection-lost') throw error;
  });
  const obstacle = async (): Promise<string | undefined> => {
    const bootId = (await onHost(run, target, 'boot-id').catch(away))?.stdout.trim();
    if (!bootId) return 'it has not come back';
    return bootId === target.facts.machine.bootId ? 'it has not gone down' : undefined;
  };
  await pollUntilClear(obstacle, {
    timeoutMs: REBOOT_PATIENCE_MS,
    signal: run.signal,
    failure: (reason) =>
      new K0swayError('no-reboot', `${reason}.`, {
        hint: 'Look at its console. The same command then carries on.',
      }),
  });
  await awaitStart(run, target, healthVariables(run, target, 'rebooted'));
}

export async function closeRoll(run: Run, { host, action }: StepOf<'close-roll'>): Promise<void> {
  await onHost(run, run.target(host), 'mark', `${action.mark} closed`);
}
