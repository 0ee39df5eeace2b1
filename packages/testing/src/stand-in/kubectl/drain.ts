import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeObject, Labels, Pod } from '../api/object.js';
import { matchesSelector } from '../api/selector.js';
import type { Arguments } from '../arguments.js';
import { call, type Endpoint } from '../http.js';
import { print } from '../output.js';

type Budget = KubeObject<{
  selector?: { matchLabels?: Labels };
  minAvailable?: number | string;
  maxUnavailable?: number | string;
}>;

const RETRY_MS = 250;

export async function cordon(api: Endpoint, { words: [, verb, node] }: Arguments): Promise<void> {
  const lifts = verb === 'uncordon';
  await call(api, 'PATCH', `/api/v1/nodes/${node}`, { spec: { unschedulable: lifts ? null : true } });
  print(`node/${node} ${lifts ? 'uncordoned' : 'cordoned'}`);
}

export async function drain(api: Endpoint, args: Arguments): Promise<void> {
  const node = args.words[2];
  await cordon(api, args);

  const listPods = async (): Promise<Pod[]> =>
    (await call<{ items: Pod[] }>(api, 'GET', '/api/v1/pods')).items;
  const ownerOf = (pod: Pod): string | undefined => pod.metadata.ownerReferences?.[0]?.kind;
  const pods = (await listPods()).filter(
    ({ spec, metadata }) =>
      spec?.nodeName === node &&
      matchesSelector(args.value('pod-selector') ?? '', (key) => metadata.labels?.[key]),
  );
  const refusal = (cause: string): Error =>
    new Error(`unable to drain node "${node}" due to error: ${cause}`);
  if (!args.isOn('force') && pods.some((pod) => !ownerOf(pod))) {
    throw refusal('cannot delete Pods that declare no controller (use --force to override)');
  }
  if (!args.isOn('ignore-daemonsets') && pods.some((pod) => ownerOf(pod) === 'DaemonSet')) {
    throw refusal('cannot delete DaemonSet-managed Pods (use --ignore-daemonsets to ignore)');
  }

  const deadline = Date.now() + (args.durationMs('timeout') || Infinity);
  for (const pod of pods.filter((candidate) => ownerOf(candidate) !== 'DaemonSet')) {
    const { name, namespace } = pod.metadata;
    const budgets = `/apis/policy/v1/namespaces/${namespace}/poddisruptionbudgets`;
    print(`evicting pod ${namespace}/${name}`);
    while (isProtected(pod, (await call<{ items: Budget[] }>(api, 'GET', budgets)).items, await listPods())) {
      if (Date.now() > deadline) {
        throw refusal(
          `error when evicting pods/"${name}" -n "${namespace}": Cannot evict pod as it would violate the pod's disruption budget.`,
        );
      }
      await sleep(RETRY_MS);
    }
    await call(api, 'DELETE', `/api/v1/namespaces/${namespace}/pods/${name}`);
  }
  print(`node/${node} drained`);
}

export function isProtected(pod: Pod, budgets: readonly Budget[], pods: readonly Pod[]): boolean {
  return budgets.some(({ spec = {} }) => {
    const covers = ({ metadata }: Pod): boolean =>
      metadata.namespace === pod.metadata.namespace &&
      Object.entries(spec.selector?.matchLabels ?? {}).every(
        ([key, value]) => metadata.labels?.[key] === value,
      );
    const covered = pods.filter(covers);
    const count = (amount: number | string): number =>
      typeof amount === 'number' ? amount : Math.ceil((parseInt(amount) * covered.length) / 100);
    const needed =
      spec.maxUnavailable === undefined
        ? count(spec.minAvailable ?? 0)
        : covered.length - count(spec.maxUnavailable);
    const running = covered.filter(({ status }) => status?.phase === 'Running');
    return covers(pod) && pod.status?.phase === 'Running' && running.length <= needed;
  });
}
