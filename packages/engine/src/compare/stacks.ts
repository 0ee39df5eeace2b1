import type { Stack } from '@k0sway/config';
import { compare, fingerprint } from '@k0sway/drift';
import { stackForm } from '../declare/applied.js';
import type { Declaration, Target } from '../declare/declaration.js';
import { clusterRecord, futureControllers } from '../declare/roster.js';
import { describeObject, named, objectFinder, objectKey } from '../kube/identity.js';
import { about, type ClusterDifference, fileMoved, movedBy } from './difference.js';
import { compareObject, labelledObjects, objectsOf, strayObjects } from './objects.js';

export function compareStacks(declaration: Declaration): ClusterDifference[] {
  const { stacks, heldBack } = declaration;
  if (!stacks) return [];
  const ofDeclared = stacks
    .filter(({ name }) => !heldBack.includes(`stack ${name}`))
    .flatMap((stack) => about(stack.name, compareStack(declaration, stack)));
  const ofDropped = droppedStacks(declaration).flatMap((name) => about(name, compareGone(declaration, name)));
  return [...ofDeclared, ...ofDropped, ...compareLooseObjects(declaration)];
}

/** Stacks that we made and the file no longer lists. Those that we did not make are none of our business. */
function droppedStacks(declaration: Declaration): string[] {
  const listed = new Set(declaration.cluster.stacks.map(({ name }) => name));
  const recorded = futureControllers(declaration).flatMap(({ facts }) =>
    Object.keys(facts.record?.stacks ?? {}),
  );
  return [...new Set(recorded)].filter((name) => !listed.has(name));
}

function compareStack(declaration: Declaration, stack: Stack): ClusterDifference[] {
  if (stack.release) return compareGone(declaration, stack.name);
  const form = stackForm(stack);
  const files = futureControllers(declaration).flatMap((controller) =>
    compareDirectory(controller, stack.name, form),
  );
  const live = declaration.live?.objects.reveal();
  if (!live) return files;
  const find = objectFinder(live);
  const edited = files.some(({ moved }) => moved !== 'host');
  const objects = objectsOf(stack);
  return [
    ...files,
    ...objects.flatMap((object) => compareObject(object, find(object), !edited)),
    ...strayObjects(stack.name, objects, live).map((object) =>
      movedBy(edited ? 'file' : 'host')(undefined, 'object', null, 'present', describeObject(named(object))),
    ),
  ];
}

function compareDirectory(
  { host, facts, intent }: Target,
  name: string,
  declared: Record<string, string>,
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
  });
  if (recorded || differences.length > 0) return differences;
  return [fileMoved(host.name, 'stack', 'recorded', null, name)];
}

/** What is left of a stack that is dropped or released. */
function compareGone(declaration: Declaration, name: string): ClusterDifference[] {
  const holders = futureControllers(declaration).filter(({ facts }) => facts.record?.stacks?.[name]);
  if (holders.length === 0) return [];
  const objects = labelledObjects(name, declaration.live?.objects.reveal() ?? []);
  return [
    ...holders.map(({ host }) => fileMoved(host.name, 'stack', null, 'present', name)),
    ...objects.map((object) =>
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
