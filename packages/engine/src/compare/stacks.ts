import type { KubernetesObject, Stack } from '@k0sway/config';
import { compare, fingerprint, type Moved } from '@k0sway/drift';
import { stackForm } from '../declare/applied.js';
import type { Declaration, Target } from '../declare/declaration.js';
import { clusterRecord, futureControllers } from '../declare/roster.js';
import { describeObject, named, objectFinder, objectKey } from '../kube/identity.js';
import { about, type ClusterDifference, fileMoved, movedBy } from './difference.js';
import { compareObject, labelledObjects, objectsOf, strayObjects, withSecretsHidden } from './objects.js';
import type { KubeObject } from '../kube/objects.js';
import { STACK_LABEL, PARKED } from '../kube/paths.js';

export function compareStacks(declaration: Declaration): ClusterDifference[] {
  const { stacks, heldBack } = declaration;
  if (!stacks) return [];
  const leaving = departures(declaration);
  const ofDeclared = stacks
    .filter(({ name }) => !heldBack.includes(`stack ${name}`))
    .flatMap((stack) => about(stack.name, compareStack(declaration, stack, leaving)));
  const ofDropped = droppedStacks(declaration).flatMap((name) =>
    about(name, compareGone(declaration, name, leaving)),
  );
  return [...ofDeclared, ...ofDropped, ...compareLooseObjects(declaration)].map((difference) =>
    difference.subject === 'object' ? withSecretsHidden(difference, declaration.cluster.secrets) : difference,
  );
}

/** Makes the difference for a live object that its stack no longer declares. */
type Departure = (object: KubeObject, moved: Moved) => ClusterDifference;

function departures({ cluster, live }: Declaration): Departure {
  const find = objectFinder(live?.objects.reveal() ?? []);
  const homes = new Map<string, 'stack' | 'document'>();
  const note = (objects: readonly KubernetesObject[], home: 'stack' | 'document'): void => {
    for (const found of objects.flatMap((object) => find(object) ?? []))
      homes.set(objectKey(named(found)), home);
  };
  note(cluster.stacks.filter(({ release }) => !release).flatMap(objectsOf), 'stack');
  note(cluster.objects, 'document');

  return (object, moved) => {
    const identity = named(object);
    const to = homes.get(objectKey(identity)) ?? 'pruned';
    const expected = to === 'pruned' ? null : `in ${to === 'stack' ? 'another' : 'no'} stack`;
    const actual = to === 'pruned' ? 'present' : 'in this one';
    return {
      ...movedBy(moved)(undefined, 'object', expected, actual, describeObject(identity)),
      leaving: { ...identity, to },
    };
  };
}

/** Stacks that we made and the file no longer lists. Those that we did not make are none of our business. */
function droppedStacks(declaration: Declaration): string[] {
  const listed = new Set(declaration.cluster.stacks.map(({ name }) => name));
  const recorded = futureControllers(declaration).flatMap(({ facts }) =>
    Object.keys(facts.record?.stacks ?? {}),
  );
  return [...new Set(recorded)].filter((name) => !listed.has(name));
}

function compareStack(declaration: Declaration, stack: Stack, leaving: Departure): ClusterDifference[] {
  if (stack.release) return compareGone(declaration, stack.name);
  // A digest of a short file would let anyone guess at the secret in it.
  const secret = objectsOf(stack).some(({ kind, inline }) => inline || kind === 'Secret');
  const form = stackForm(stack);
  const files = futureControllers(declaration).flatMap((controller) =>
    compareDirectory(controller, stack.name, form, secret),
  );
  const live = declaration.live?.objects.reveal();
  if (!live) return files;
  const find = objectFinder(live);
  const edited = files.some(({ moved }) => moved !== 'host');
  const objects = objectsOf(stack);
  return [
    ...files,
    ...objects.flatMap((object) => compareObject(object, find(object), !edited)),
    ...objects
      .filter((object) => find(object)?.metadata.labels?.[STACK_LABEL] === PARKED)
      .map((object) =>
        fileMoved(undefined, 'object', 'in the stack', 'between stacks', describeObject(object)),
      ),
    ...strayObjects(stack.name, objects, live).map((object) => leaving(object, edited ? 'file' : 'host')),
  ];
}

function compareDirectory(
  { host, facts, intent }: Target,
  name: string,
  declared: Record<string, string>,
  secret: boolean,
): ClusterDifference[] {
  const recorded = facts.record?.stacks?.[name];
  const live = intent === 'install' ? undefined : facts.stacks[name];
  const differences = compare({
    host: host.name,
    subject: 'stack',
    key: name,
    declared,
    live,
    recorded: recorded ?? {},
    secret,
  });
  if (recorded || differences.length > 0) return differences;
  return [fileMoved(host.name, 'stack', 'recorded', null, name)];
}

/** What is left of a stack that is dropped, or with no `leaving`, released. */
function compareGone(declaration: Declaration, name: string, leaving?: Departure): ClusterDifference[] {
  const holders = futureControllers(declaration).filter(({ facts }) => facts.record?.stacks?.[name]);
  if (holders.length === 0) return [];
  const objects = labelledObjects(name, declaration.live?.objects.reveal() ?? []);
  return [
    ...holders.map(({ host }) => fileMoved(host.name, 'stack', null, 'present', name)),
    ...objects.map(
      (object) =>
        leaving?.(object, 'file') ??
        fileMoved(undefined, 'object', null, 'in the stack', describeObject(named(object))),
    ),
  ];
}

/** The file's other documents. A field that leaves one shows only in the record. */
function compareLooseObjects(declaration: Declaration): ClusterDifference[] {
  const { cluster, live } = declaration;
  const find = objectFinder(live?.objects.reveal() ?? []);
  const recorded = clusterRecord(declaration, 'objects');
  return cluster.objects.flatMap((object) => {
    const before = recorded?.[objectKey(object)];
    const unedited = before === fingerprint(object.body);
    const differences = compareObject(object, find(object), unedited);
    if (differences.length > 0 || unedited || before === undefined) return differences;
    return [fileMoved(undefined, 'object', 'as edited', 'as last applied', describeObject(object))];
  });
}
