import { isController } from '@k0sway/config';
import pRetry from 'p-retry';
import { addOnRecord } from '../../compare/add-on-record.js';
import type { Target } from '../../declare/declaration.js';
import { tokenPlaceholder } from '../../host/token-placeholder.js';
import type { Variables } from '../../host/variables.js';
import type { HostRecord } from '../../observe/record.js';
import { hasJoined } from '../../observe/state.js';
import { gatewayOf, installVariables, type Run, type StepOf } from '../context.js';
import { healthVariables, unhealthy } from '../health.js';
import { joinCredentials } from '../join.js';
import { withStack } from './stacks.js';

export async function start(run: Run, { host, action: { mode } }: StepOf<'start'>): Promise<void> {
  const target = run.target(host);
  // Autopilot ends the process once, to start the new binary.
  if (mode === 'resume' && hasJoined(target.facts))
    return pRetry(() => awaitStart(run, target), { retries: target.facts.record?.autopilot ? 1 : 0 });
  const { token, kubeconfig } = mode === 'join' ? await joinCredentials(run, target) : {};
  const variables = {
    ...healthVariables(run, target, kubeconfig ? 'again' : 'first'),
    JUST_INSTALLED: mode !== 'resume',
    JOIN_TOKEN: token,
    KUBELET_CONFIG: kubeconfig,
    PLACEHOLDER: mode !== 'found' && tokenPlaceholder(target.binary.version),
    RECORD:
      mode !== 'resume' &&
      run.record(target, (record) => (mode === 'found' ? founderRecord(run, record) : {})),
  };
  // A controller that has begun to join counts towards the quorum, so its start is seen through.
  await awaitStart(run, target, variables, mode !== 'join' || !isController(target.host.role));
}

/** A backup brings its own add-ons, which are not yet the file's. The directories of the file's stacks are ours. */
function founderRecord({ declaration, inputs }: Run, record: HostRecord): Partial<HostRecord> {
  if (!inputs.restoreFrom) return addOnRecord(declaration);
  const ours = declaration.stacks?.filter(({ release }) => !release) ?? [];
  // Whatever the backup's stacks hold must be seen before it is pruned.
  const restored: HostRecord = { ...record, stackKinds: inputs.restoreFrom.contents?.stackKinds };
  return ours.reduce((holding, stack) => withStack(holding, stack.name, stack), restored);
}

/** Starts k0s where it is not running, and waits until it is healthy. */
export async function awaitStart(
  run: Run,
  target: Target,
  overrides: Variables = {},
  interruptible = true,
): Promise<void> {
  const variables = {
    ...installVariables(target),
    ...healthVariables(run, target, 'again'),
    JUST_INSTALLED: '',
    JOIN_TOKEN: '',
    KUBELET_CONFIG: '',
    PLACEHOLDER: '',
    RECORD: '',
    ...overrides,
  };
  const timeoutMs = run.session.cluster.options.startTimeoutMs + 120_000;
  const { sections } = await run
    .shell(target)
    .run('start', variables, { signal: interruptible ? run.signal : undefined, timeoutMs });
  if (sections.has('problem')) throw unhealthy('start-failed', target, 'k0s did not start', sections);
  if (!isController(target.host.role)) return;
  run.caCertificate ??= sections.get('ca');
  run.controllers.add(target);
  run.api.add(gatewayOf(target));
}
