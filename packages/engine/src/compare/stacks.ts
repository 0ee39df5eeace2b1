import type { Stack } from '@k0sway/config';
import { compare, fingerprint } from '@k0sway/drift';
import { stackForm } from '../declare/applied.js';
import type { Declaration, Target } from '../declare/declaration.js';
import { describeObject, named, objectFinder, objectKey } from '../kube/identity.js';
import { about, type ClusterDifference, hostMoved } from './difference.js';
import { futureControllers } from './membership.js';
import { compareObject, labelledObjects, objectsOf, strayObjects } from './objects.js';

/** Stacks that we made and the file no longer lists. Those that we did not make are none of our business. */
export function droppedStacks(declaration: Declaration): string[] {
  const listed = new Set(declaration.cluster.stacks.map(({ name }) => name));
  const recorded = futureControllers(declaration).flatMap(({ facts }) =>
    Object.keys(facts.record?.stacks ?? {}),
  );
  return [...new Set(recorded)].filter((name) => !listed.has(name));
}

export function compareStacks(declaration: Declaration): ClusterDifference[] {
  const { stacks, heldBack } = declaration;
  if (!stacks) return [];
  const due = stacks.filter(({ name }) => !heldBack.includes(`stack ${name}`));
  return [
    ...due.flatMap((stack) =>
      about(
        stack.name,
        stack.release ? compareGone(declaration, stack.name) : compareStack(declaration, stack),
      ),
    ),
    ...droppedStacks(declaration).flatMap((name) => about(name, compareGone(declaration, name))),
    ...compareLooseObjects(declaration),
  ];
}

function compareStack(declaration: Declaration, stack: Stack): ClusterDifference[] {
  const form = stackForm(stack);
  const files = futureControllers(declaration).flatMap((controller) =>
    compareFiles(controller, stack.name, form),
  );
  const live = declaration.live?.objects.reveal();
  if (!live) return files;
  const find = objectFinder(live);
  const edited = files.some(({ moved }) => moved !== 'host');
  const objects = objectsOf(stack);
  return [
    ...files,
    ...objects.flatMap((object) => compareObject(object, find(object), !edited)),
    ...strayObjects(stack.name, objects, live).map((object) => ({
      ...hostMoved(undefined, 'object', null, 'present', describeObject(named(object))),
      moved: edited ? ('file' as const) : ('host' as const),
    })),
  ];
}

function compareFiles(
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
  return recorded || differences.length > 0
    ? differences
    : [{ ...hostMoved(host.name, 'stack', 'recorded', null, name), moved: 'file' }];
}

function compareGone(declaration: Declaration, name: string): ClusterDifference[] {
  const holders = futureControllers(declaration).filter(({ facts }) => facts.record?.stacks?.[name]);
  if (holders.length === 0) return [];
  return [
    ...holders.map(({ host }) => hostMoved(host.name, 'stack', null, 'present', name)),
    ...labelledObjects(name, declaration.live?.objects.reveal() ?? []).map((object) =>
      hostMoved(undefined, 'object', null, 'in the stack', describeObject(named(object))),
    ),
  ].map((difference) => ({ ...difference, moved: 'file' }));
}

/** The file's other documents. A field that leaves one shows only in the record. */
function compareLooseObjects(declaration: Declaration): ClusterDifference[] {
  const { cluster, live } = declaration;
  const find = objectFinder(live?.objects.reveal() ?? []);
  const recorded = futureControllers(declaration).find(({ facts }) => facts.record?.objects)?.facts.record
    ?.objects;
  return cluster.objects.flatMap((object) => {
    const before = recorded?.[objectKey(object)];
    const unedited = before === fingerprint(object.body);
    const differences = compareObject(object, find(object), unedited);
    if (differences.length > 0 || unedited || before === undefined) return differences;
    return [
      {
        ...hostMoved(undefined, 'object', 'as edited', 'as last applied', describeObject(object)),
        moved: 'file',
      },
    ];
  });
}
