import { isController } from '@k0sway/config';
import { K0swayError, messageOf } from '@k0sway/secrets';
import type { Target } from '../../declare/declaration.js';
import type { KubeNode } from '../../kube/objects.js';
import { editNode } from '../../kube/nodes.js';
import { CORDON_ANNOTATION } from '../../kube/paths.js';
import type { Run } from '../context.js';

/** What we did to the node, written in the same patch, so that any later run can undo just that. */
interface OurMarks {
  cordoned: boolean;
  taint?: string;
}

/** Cordons the node and evicts its pods, within their disruption budgets. */
export async function drain(run: Run, target: Target): Promise<void> {
  const { drain: options, evictTaint } = run.session.cluster.options;
  const tainted =
    evictTaint && (!isController(target.host.role) || evictTaint.controllerWorkers) ? evictTaint : undefined;
  await editNode(run.api, target.nodeName, (node) => {
    const marks = marksOn(node) ?? { cordoned: !node.spec?.unschedulable, taint: tainted?.key };
    const others = node.spec?.taints?.filter(({ key }) => key !== tainted?.key) ?? [];
    const taints = tainted && [...others, { key: tainted.key, value: tainted.value, effect: tainted.effect }];
    return {
      metadata: { annotations: { [CORDON_ANNOTATION]: JSON.stringify(marks) } },
      spec: { unschedulable: true, taints },
    };
  });
  const seconds = (milliseconds: number): number => Math.ceil(milliseconds / 1000);
  const words = [
    ...[
      'drain',
      target.nodeName,
      `--force=${options.force}`,
      `--ignore-daemonsets=${options.ignoreDaemonSets}`,
    ],
    ...[
      `--delete-emptydir-data=${options.deleteEmptyDirData}`,
      `--grace-period=${seconds(options.gracePeriodMs)}`,
    ],
    ...[
      `--timeout=${seconds(options.timeoutMs)}s`,
      `--skip-wait-for-delete-timeout=${seconds(options.skipWaitForDeleteTimeoutMs)}`,
    ],
    ...(options.podSelector ? [`--pod-selector=${options.podSelector}`] : []),
  ];
  try {
    await run.api.kubectl(words, { signal: run.signal, timeoutMs: options.timeoutMs + 60_000, once: true });
  } catch (error) {
    await uncordon(run, target);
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

/** A node that the operator had cordoned stays so. */
export async function uncordon(run: Run, target: Target): Promise<void> {
  await editNode(run.api, target.nodeName, (node) => {
    const marks = marksOn(node);
    if (!marks) return undefined;
    const taints = marks.taint ? node.spec?.taints?.filter(({ key }) => key !== marks.taint) : undefined;
    return {
      metadata: { annotations: { [CORDON_ANNOTATION]: null } },
      spec: { ...(marks.cordoned && { unschedulable: null }), taints },
    };
  });
}

function marksOn({ metadata }: KubeNode): OurMarks | undefined {
  const text = metadata.annotations?.[CORDON_ANNOTATION];
  return text === undefined ? undefined : (JSON.parse(text) as OurMarks);
}
