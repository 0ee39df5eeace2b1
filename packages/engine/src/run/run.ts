import type { Host } from '@k0sway/config';
import { isK0swayError, K0swayError } from '@k0sway/secrets';
import { asError, refuse } from '../errors.js';
import { mustWait } from '../plan/deferral.js';
import type { Action, Plan, Step } from '../plan/step.js';
import type { Run, StepOf } from './context.js';
import { passGuards } from './guards.js';
import type { ClusterLock } from './lock.js';
import { schedule, type StepResult } from './scheduler.js';
import { followAutopilot, startAutopilot } from './steps/autopilot.js';
import { awaitStack } from './steps/await-stack.js';
import { freeLeases, keepBackup, restore } from './steps/backup.js';
import { awaitTransaction, change } from './steps/change.js';
import { awaitCharts, removeChart, repairChart } from './steps/charts.js';
import { drain, uncordon } from './steps/cordon.js';
import { applyChartInputs, applyObjects } from './steps/documents.js';
import { updateDynamicConfig } from './steps/dynamic-config.js';
import { runHooks } from './steps/hooks.js';
import { prepare, record } from './steps/install.js';
import { markNodes } from './steps/marks.js';
import { awaitNode, prepareNode, unprepareNode } from './steps/node.js';
import { portProblems } from './steps/ports.js';
import { recover, setAside } from './steps/recover.js';
import { deleteNode, leaveEtcd, reset } from './steps/remove.js';
import { closeRoll, roll } from './steps/roll.js';
import { forgetStack, parkObjects, releaseStack, writeStack } from './steps/stacks.js';
import { stage, tryBinary } from './steps/stage.js';
import { start } from './steps/start.js';
import { placeFiles, retireFiles } from './steps/files.js';
import { awaitProfiles } from './steps/worker-profiles.js';

type Executors = { [Kind in Action['kind']]: (run: Run, step: StepOf<Kind>) => Promise<unknown> };

const EXECUTORS: Executors = {
  checkpoint: () => Promise.resolve(),
  'start-autopilot': startAutopilot,
  'follow-autopilot': followAutopilot,
  roll,
  'close-roll': closeRoll,
  'set-aside': setAside,
  recover,
  'prepare-node': prepareNode,
  'unprepare-node': unprepareNode,
  'mark-nodes': markNodes,
  'await-node': awaitNode,
  'await-transaction': awaitTransaction,
  'check-ports': checkPorts,
  hook: (run, { host, action }) => runHooks(run.session, run.target(host).host, action.action, action.moment),
  stage,
  'try-binary': tryBinary,
  'place-files': placeFiles,
  'retire-files': retireFiles,
  prepare,
  restore,
  'free-leases': freeLeases,
  start,
  'revoke-tokens': (run) => run.tokens.revoke(run.declaration.live?.leftoverTokens ?? []),
  backup: keepBackup,
  change,
  'await-profiles': awaitProfiles,
  uncordon: (run, { host }) => uncordon(run, run.target(host)),
  record,
  drain: (run, { host }) => drain(run, run.target(host)),
  'leave-etcd': leaveEtcd,
  'delete-node': deleteNode,
  reset,
  'park-objects': parkObjects,
  'write-stack': writeStack,
  'await-stack': awaitStack,
  'release-stack': releaseStack,
  'forget-stack': forgetStack,
  'apply-chart-inputs': applyChartInputs,
  'apply-objects': applyObjects,
  'update-dynamic-config': updateDynamicConfig,
  'repair-chart': repairChart,
  'await-charts': awaitCharts,
  'remove-chart': removeChart,
};

async function checkPorts(run: Run, { action }: StepOf<'check-ports'>): Promise<void> {
  const targets = action.hosts.map((name) => run.target(name));
  refuse(await portProblems(run.session, run.declaration, targets));
}

export async function runPlan(run: Run, plan: Plan, lock: ClusterLock): Promise<StepResult[]> {
  const { cluster } = run.session;
  const hostNamed = (name: string): Host => run.target(name).host;
  const execute = async (step: Step): Promise<'done' | 'skipped'> => {
    // A window can close while a rollout is under way.
    if (!run.inputs.ignoreWindow && mustWait(cluster, hostNamed, step, new Date())) return 'skipped';
    try {
      if (!step.always) await lock.confirm();
      await passGuards(run, step);
      await (EXECUTORS[step.action.kind] as (run: Run, step: Step) => Promise<unknown>)(run, step);
      return 'done';
    } catch (error) {
      throw run.signal.aborted && !isK0swayError(error) ? error : inStep(asError(error), step);
    }
  };
  try {
    return await schedule(plan, execute, run.session);
  } finally {
    await run.swarms.close();
  }
}

function inStep({ code, message, kind, hint, host, details }: K0swayError, step: Step): K0swayError {
  const place = step.host ? `${step.host}: ${step.title}` : step.title;
  const cause = step.host ? message.replace(`${step.host}: `, '') : message;
  return new K0swayError(code, `${place}: ${cause}`, { kind, hint, host: step.host ?? host, details });
}
