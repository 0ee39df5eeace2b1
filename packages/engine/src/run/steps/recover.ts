import { withValueAt } from '@k0sway/config';
import { FORCE_NEW_CLUSTER } from '../../declare/k0s-config.js';
import { installVariables, type Run, type StepOf } from '../context.js';
import { swapAndRestart } from './change.js';

export async function setAside(run: Run, { host, action }: StepOf<'set-aside'>): Promise<void> {
  const target = run.target(host);
  const { stdout } = await run
    .shell(target)
    .run('set-aside', { ...installVariables(target), FENCE: action.fence }, { timeoutMs: 1_800_000 });
  run.session.emit({ type: 'notice', message: `${host}: its etcd data is kept in ${stdout}.` });
}

/** The setting would throw every new member out again at each start, so a second start takes it away. */
export async function recover(run: Run, { host }: StepOf<'recover'>): Promise<void> {
  const target = run.target(host);
  const generation =
    Math.max(0, ...run.declaration.targets.map(({ facts }) => facts.record?.generation ?? 0)) + 1;
  for (const config of [withValueAt(target.config, FORCE_NEW_CLUSTER, 'true'), target.config ?? {}]) {
    const record = { ...target.record, generation };
    await swapAndRestart(run, { ...target, config, record }, { swap: { config: true }, undo: 'files' });
  }
}
