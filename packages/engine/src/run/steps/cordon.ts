import { isController, type Options } from '@k0sway/config';
import { K0swayError, messageOf } from '@k0sway/secrets';
import type { Target } from '../../declare/declaration.js';
import { ALL_BUT_DNS, pinsDns } from '../../kube/dns.js';
import { editNodes, type NodePatch, readNodes } from '../../kube/nodes.js';
import type { KubeNode, KubePod, Taint } from '../../kube/objects.js';
import { CORDON_ANNOTATION, PATHS } from '../../kube/paths.js';
import type { Run } from '../context.js';
import { DAY_MS } from '../../host/shell.js';

/** What we did to the node, written in the same patch, so that any later run can undo just that. */
export interface CordonMarks {
  cordoned: boolean;
  taint?: string;
}

/** Cordons the node and evicts its pods, within their disruption budgets. */
export async function drain(run: Run, target: Target): Promise<CordonMarks | undefined> {
  const marks = await cordon(run, target);
  try {
    await evict(run, target);
    return marks;
  } catch (error) {
    await uncordon(run, target, marks);
    run.signal.throwIfAborted();
    throw new K0swayError(
      'drain-failed',
      `${target.host.name} could not be drained, and was left running. ${messageOf(error)}`,
      {
        host: target.host.name,
        hint: 'Make room for its pods, relax the disruption budget, or raise options.drain.timeout.',
      },
    );
  }
}

/** The timeout does not cut short a pod that is stopping within the time that it asked for. */
async function evict(run: Run, target: Target): Promise<void> {
  const { nodes = [], systemPods = [] } = run.declaration.live ?? {};
  const stated = run.session.cluster.options.drain;
  const staysPut = pinsDns(target.nodeName, nodes, systemPods);
  if (staysPut) {
    const message = `${target.host.name}: CoreDNS is not evicted, as too few other nodes can run it.`;
    run.session.emit({ type: 'notice', message });
  }
  const podSelector = [stated.podSelector, staysPut && ALL_BUT_DNS].filter(Boolean).join(',');
  const options = { ...stated, podSelector };
  const giveUpAt = Date.now() + DAY_MS;
  let wasInGrace = false;
  for (;;) {
    const timesOutAt = Date.now() + options.timeoutMs;
    try {
      await run.api.kubectl(['drain', target.nodeName, ...drainFlags(options)], {
        signal: run.signal,
        timeoutMs: options.timeoutMs + 60_000,
        once: true,
      });
      return;
    } catch (error) {
      const timedOut = Date.now() >= timesOutAt && Date.now() < giveUpAt && !run.signal.aborted;
      if (!timedOut) throw error;
      // One more try follows the last such pod, which may have gone just as the time ran out.
      const isInGrace = await hasPodInGrace(run, target);
      if (!isInGrace && !wasInGrace) throw error;
      wasInGrace = isInGrace;
    }
  }
}

async function hasPodInGrace(run: Run, { nodeName, facts }: Target): Promise<boolean> {
  const pods = await run.api.get<{ items: KubePod[] }>(PATHS.podsOn(nodeName));
  const now = Date.now() + facts.machine.clockOffsetMs;
  return pods?.items.some(({ metadata }) => Date.parse(metadata.deletionTimestamp ?? '') > now) ?? false;
}

async function cordon(run: Run, target: Target): Promise<CordonMarks | undefined> {
  const { evictTaint } = run.session.cluster.options;
  const taint = !isController(target.host.role) || evictTaint?.controllerWorkers ? evictTaint : undefined;
  const observed = run.observedNode(target);
  let marks: CordonMarks | undefined;
  await editNodes(run.api, observed ? [observed] : await readNodes(run.api, [target.nodeName]), (node) => {
    const patch = cordoning(node, taint);
    marks = marksOn(patch);
    return patch;
  });
  return marks;
}

/** An interrupted run may have left marks. Since then the node may have been uncordoned, or the file's taint changed. */
export function cordoning(node: KubeNode, taint: Taint | undefined): NodePatch {
  const earlier = marksOn(node);
  const marks: CordonMarks = {
    cordoned: earlier?.cordoned || !node.spec?.unschedulable,
    taint: taint?.key ?? earlier?.taint,
  };
  const others = node.spec?.taints?.filter(({ key }) => key !== taint?.key && key !== earlier?.taint) ?? [];
  const taints = taint && [...others, { key: taint.key, value: taint.value, effect: taint.effect }];
  return {
    metadata: { annotations: { [CORDON_ANNOTATION]: JSON.stringify(marks) } },
    spec: { unschedulable: true, taints },
  };
}

function drainFlags(options: Options['drain']): string[] {
  const seconds = (milliseconds: number): number => Math.ceil(milliseconds / 1000);
  return [
    `--force=${options.force}`,
    `--ignore-daemonsets=${options.ignoreDaemonSets}`,
    `--delete-emptydir-data=${options.deleteEmptyDirData}`,
    `--grace-period=${options.gracePeriodMs === undefined ? -1 : seconds(options.gracePeriodMs)}`,
    `--timeout=${seconds(options.timeoutMs)}s`,
    `--skip-wait-for-delete-timeout=${seconds(options.skipWaitForDeleteTimeoutMs)}`,
    ...(options.podSelector ? [`--pod-selector=${options.podSelector}`] : []),
  ];
}

/** A node that the operator had cordoned stays so. With the marks that `drain` gave, only a taint needs a read. */
export async function uncordon(run: Run, { nodeName }: Target, known?: CordonMarks): Promise<void> {
  if (known && !known.taint) {
    await run.api.patchNodes(new Map([[nodeName, undoing(known)]]));
    return;
  }
  await editNodes(run.api, await readNodes(run.api, [nodeName]), (node) => {
    const marks = marksOn(node);
    return marks && undoing(marks, node);
  });
}

function undoing({ cordoned, taint }: CordonMarks, node?: KubeNode): NodePatch {
  const taints = taint ? node?.spec?.taints?.filter(({ key }) => key !== taint) : undefined;
  return {
    metadata: { annotations: { [CORDON_ANNOTATION]: null } },
    spec: { ...(cordoned && { unschedulable: null }), taints },
  };
}

function marksOn({ metadata }: KubeNode | NodePatch): CordonMarks | undefined {
  const text = metadata.annotations?.[CORDON_ANNOTATION];
  return text ? (JSON.parse(text) as CordonMarks) : undefined;
}
