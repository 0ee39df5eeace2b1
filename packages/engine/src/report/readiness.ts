import { isSpareReplica } from '../kube/dns.js';
import { conditionOf, isReady, type KubeNode, type KubePod } from '../kube/objects.js';

import type { SystemComponent } from './system-components.js';

export interface NotReady {
  kind: 'api' | 'node' | 'pod';
  name: string;
  reason: string;
}

export interface Readiness {
  ready: boolean;
  checkedAt: string;
  nodes: { name: string; ready: boolean; kubeletVersion?: string }[];
  /** How many pods kube-system has. */
  systemPods: number;
  notReady: NotReady[];
}

/** A cluster with no nodes is ready when its API is, as its pods have nowhere to run. */
export function judgeReadiness(
  expected: readonly string[],
  nodes: readonly KubeNode[],
  pods: readonly KubePod[],
  others: readonly NotReady[] = [],
  components: readonly SystemComponent[] = [],
): Readiness {
  const byName = new Map(nodes.map((node) => [node.metadata.name, node]));
  const ours = new Set(expected);
  const counted =
    expected.length === 0 ? [] : pods.filter(({ spec }) => !spec?.nodeName || ours.has(spec.nodeName));
  const missing =
    expected.length === 0 ? [] : components.flatMap((each) => missingPods(each, expected, pods));
  const notReady = [
    ...others,
    ...expected.flatMap((name) => problem('node', name, nodeProblem(byName.get(name)))),
    ...counted
      .filter((pod) => !isSpareReplica(pod, pods, nodes))
      .flatMap((pod) => problem('pod', `kube-system/${pod.metadata.name}`, podProblem(pod))),
    ...missing,
  ];
  return {
    ready: notReady.length === 0,
    checkedAt: new Date().toISOString(),
    nodes: expected.map((name) => ({
      name,
      ready: isReady(byName.get(name)),
      kubeletVersion: byName.get(name)?.status?.nodeInfo?.kubeletVersion,
    })),
    systemPods: pods.length,
    notReady,
  };
}

function missingPods(
  { name, onEveryNode }: SystemComponent,
  nodes: readonly string[],
  pods: readonly KubePod[],
): NotReady[] {
  const own = pods.filter(({ metadata }) => metadata.name.startsWith(`${name}-`));
  if (own.length === 0) return problem('pod', `kube-system/${name}`, 'not created yet');
  const served = new Set(own.map(({ spec }) => spec?.nodeName));
  const without = onEveryNode ? nodes.filter((node) => !served.has(node)) : [];
  return without.flatMap((node) => problem('pod', `kube-system/${name}`, `not on ${node} yet`));
}

function problem(kind: NotReady['kind'], name: string, reason: string | undefined): NotReady[] {
  return reason === undefined ? [] : [{ kind, name, reason }];
}

function nodeProblem(node: KubeNode | undefined): string | undefined {
  if (!node) return 'not registered';
  const condition = conditionOf(node, 'Ready');
  return isReady(node) ? undefined : (condition?.message ?? condition?.reason ?? 'NotReady');
}

function podProblem(pod: KubePod): string | undefined {
  const { phase = 'Pending', reason, initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  if (phase === 'Succeeded' || (phase === 'Running' && conditionOf(pod, 'Ready')?.status !== 'False'))
    return undefined;
  // An evicted pod, or a job's failed try, is replaced by its owner and then stays only as a trace.
  if (phase === 'Failed' && pod.metadata.ownerReferences?.length) return undefined;
  const waiting = [...initContainerStatuses, ...containerStatuses].find(({ state }) => state?.waiting)?.state
    ?.waiting;
  const unscheduled = conditionOf(pod, 'PodScheduled')?.message;
  return [waiting?.reason ?? reason ?? phase, waiting?.message ?? unscheduled].filter(Boolean).join(': ');
}
