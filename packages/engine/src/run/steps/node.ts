import { K0swayError } from '@k0sway/secrets';
import { marksForm, ownedMarks } from '../../compare/node.js';
import type { Target } from '../../declare/declaration.js';
import { sysctlPath, unitsAmong } from '../../declare/node-paths.js';
import { isFresh } from '../../declare/target.js';
import { editNode, type NodePatch } from '../../kube/nodes.js';
import { isReady, type KubeNode, taintKey } from '../../kube/objects.js';
import { MARKS_ANNOTATION, PATHS } from '../../kube/paths.js';
import { recordText } from '../../observe/record.js';
import type { Step } from '../../plan/step.js';
import type { Run, StepOf } from '../context.js';
import { pollUntilClear } from '../poll.js';

/** Only files that were not there before us are removed. */
function retired({ facts: { record } }: Target, kept: readonly string[]): string[] {
  return (record?.managed ?? []).filter((path) => !kept.includes(path) && record?.created?.includes(path));
}

export async function prepareNode(run: Run, { host, action }: StepOf<'prepare-node'>): Promise<void> {
  const target = run.target(host);
  const { facts, firewall, managed } = target;
  const { kernelModules = [], sysctls = {} } = target.host.node ?? {};
  const gone = retired(target, managed);
  run.record(target, ({ created = [] }) => ({
    managed,
    created: created.filter((path) => !gone.includes(path)),
  }));
  const { files, created, podSubnet } = run.recordOf(target);
  // What k0s runs with is recorded by the step that changes it.
  const standing = facts.record ?? {
    ...target.record,
    binary: undefined,
    flags: undefined,
    environment: undefined,
    config: undefined,
  };
  await run.shell(target).run('node', {
    RECORD: recordText({
      ...standing,
      ...(isFresh(target) && { phase: 'installing' }),
      managed,
      files,
      created,
      podSubnet,
    }),
    RETIRED: gone,
    ZONE_INTERFACE: target.host.privateInterface,
    MODULES: kernelModules.join(' '),
    SYSCTLS: Object.entries(sysctls).map(([name, value]) => `${sysctlPath(name)}=${value}`),
    FIREWALL: firewall?.backend,
    RULES: firewall?.rules.join(' '),
    UNITS: [...unitsAmong(managed).keys()].join(' '),
    RESTART: action.restart.join(' '),
    UNDO: false,
  });
}

export async function unprepareNode(run: Run, { host, action }: StepOf<'unprepare-node'>): Promise<void> {
  const target = run.target(host);
  const { record } = target.facts;
  const nothing = { MODULES: '', SYSCTLS: [], FIREWALL: '', RULES: '', UNITS: '', RESTART: '' };
  await run.shell(target).run('node', {
    ...nothing,
    ZONE_INTERFACE: target.host.privateInterface,
    RECORD: !action.forget && record && recordText({ ...record, managed: [] }),
    RETIRED: action.forget ? record?.created : retired(target, []),
    UNDO: true,
  });
}

function waitForNode(
  run: Run,
  step: Step,
  state: string,
  reached: (name: string) => Promise<boolean>,
): Promise<void> {
  const { nodeName } = run.target(step.host);
  return pollUntilClear(async () => ((await reached(nodeName)) ? undefined : `the node is not ${state}`), {
    timeoutMs: run.session.cluster.options.wait.timeoutMs,
    signal: run.signal,
    failure: (reason) =>
      new K0swayError('node-not-ready', `${reason}.`, { hint: 'The log of k0s on the host says why.' }),
  });
}

export function awaitNode(run: Run, step: StepOf<'await-node'>): Promise<void> {
  return waitForNode(run, step, 'Ready', async (name) =>
    isReady(await run.api.get<KubeNode>(`${PATHS.nodes}/${name}`)),
  );
}

/** Through the API, which may set labels that a kubelet may not. Only marks that we set are ever removed. */
export function markNode(run: Run, step: StepOf<'mark-node'>): Promise<void> {
  const { marks } = run.target(step.host).host;
  const patchFor = (node: KubeNode): NodePatch => {
    const owned = ownedMarks(node);
    const dropped = (part: 'labels' | 'annotations'): Record<string, null> =>
      Object.fromEntries(Object.keys(owned[part] ?? {}).map((key) => [key, null]));
    const ours = new Set([...Object.keys(owned.taints ?? {}), ...marks.taints.map(taintKey)]);
    const taints = [
      ...(node.spec?.taints ?? []).filter((taint) => !ours.has(taintKey(taint))),
      ...marks.taints,
    ];
    return {
      metadata: {
        labels: { ...dropped('labels'), ...marks.labels },
        annotations: {
          ...dropped('annotations'),
          ...marks.annotations,
          [MARKS_ANNOTATION]: JSON.stringify(marksForm(marks)),
        },
      },
      spec: ours.size > 0 ? { taints } : {},
    };
  };
  return waitForNode(run, step, 'registered', (name) => editNode(run.api, name, patchFor));
}
