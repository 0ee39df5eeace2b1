import { recordedAt, snapshot } from '@k0sway/drift';
import type { ClusterDifference } from '../compare/difference.js';
import type { Target } from '../declare/declaration.js';
import { describeObject, groupOf, type Named } from '../kube/identity.js';
import type { After, Draft } from './draft.js';
import type { Step } from './step.js';

/** Kinds that their manifest brings back whole, by API group. Any other may hold data, or guard some. */
const REPLACEABLE: Readonly<Record<string, readonly string[]>> = {
  '': ['ConfigMap', 'LimitRange', 'ResourceQuota', 'Service', 'ServiceAccount'],
  apps: ['DaemonSet', 'Deployment', 'ReplicaSet'],
  autoscaling: ['HorizontalPodAutoscaler'],
  batch: ['CronJob', 'Job'],
  'networking.k8s.io': ['Ingress', 'IngressClass'],
  'node.k8s.io': ['RuntimeClass'],
  'rbac.authorization.k8s.io': ['ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding'],
  'scheduling.k8s.io': ['PriorityClass'],
};

type Loss = Partial<Pick<Step, 'harm' | 'loses'>>;

function loss(loses: readonly string[]): Loss {
  return loses.length > 0 ? { harm: 'destroys', loses } : {};
}

/** Of a stack that is dropped whole, every object counts. */
export function objectsLost(differences: readonly ClusterDifference[], dropped: boolean): Loss {
  const pruned: Named[] = differences.flatMap(({ leaving }) => (leaving?.to === 'pruned' ? leaving : []));
  const lost = pruned.filter((object) => dropped || !REPLACEABLE[groupOf(object)]?.includes(object.kind));
  return loss(lost.map(describeObject));
}

/** Manifests that we did not write. Nothing says which objects would go with them. */
export function manifestsLost(
  { facts, intent }: Target,
  stack: string,
  declared: Readonly<Record<string, string>>,
): Loss {
  const isOurs = (file: string): boolean =>
    Object.keys(snapshot({ [file]: '' })).some(
      (key) => recordedAt(facts.record?.stacks?.[stack], key).digest,
    );
  const present = intent === 'install' ? [] : Object.entries(facts.stacks[stack] ?? {});
  const theirs = present.filter(([file, digest]) => declared[file] !== digest && !isOurs(file));
  return loss(theirs.map(([file]) => `${facts.paths.dataDir}/manifests/${stack}/${file}`));
}

/** k0s prunes by label, so an object that stays declared gives up its old stack's before any stack is written. */
export function planParking(draft: Draft, after: After): string | undefined {
  const differences = draft.differences.filter(({ leaving }) => leaving && leaving.to !== 'pruned');
  const objects = differences.flatMap(({ leaving }) => {
    if (!leaving) return [];
    const { to, ...object } = leaving;
    return { ...object, toStack: to === 'stack' };
  });
  if (objects.length === 0) return undefined;
  const title = 'Take the objects that move out of their old stacks';
  return draft.add(undefined, { kind: 'park-objects', objects }, title, { after });
}
