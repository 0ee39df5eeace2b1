import type { Stack } from '@k0sway/config';
import type { ClusterDifference } from '../compare/difference.js';
import { stackForm } from '../declare/applied.js';
import type { Target } from '../declare/declaration.js';
import { futureControllers } from '../declare/roster.js';
import type { After, Draft } from './draft.js';
import { planParking, manifestsLost, objectsLost } from './pruning.js';

/** One stack that is not as it should be. */
interface StackWork {
  name: string;
  /** Absent when the file has dropped it. */
  stack?: Stack;
  /** Differences in the cluster, and in the stack's directory on each controller. */
  objects: readonly ClusterDifference[];
  directories: ReadonlyMap<string | undefined, readonly ClusterDifference[]>;
}

/** Returns, for each stack, the step after which the cluster has it as declared. */
export function planStacks(draft: Draft, served: After, charts: string | undefined): string[] {
  const api = [...served, planParking(draft, served)];
  const ofStacks = draft.differences.filter(
    ({ subject, item }) => item && (subject === 'stack' || subject === 'object'),
  );
  return [...Map.groupBy(ofStacks, ({ item = '' }) => item)].map(([name, differences]) => {
    const stack = draft.declaration.stacks?.find((declared) => declared.name === name);
    const objects = differences.filter(({ subject }) => subject === 'object');
    const work = { name, stack, objects, directories: Map.groupBy(differences, ({ host }) => host) };
    const done = stack?.release
      ? planRelease(draft, work, api)
      : planApplying(draft, work, stack?.after.length ? [...api, charts] : api);
    if (!stack || stack.release) planForgetting(draft, work, [done]);
    return done;
  });
}

function planRelease(draft: Draft, { name, objects }: StackWork, after: After): string {
  const title = `Release the stack ${name}, and leave its objects in place`;
  return draft.add(undefined, { kind: 'release-stack', stack: name }, title, {
    name,
    after,
    differences: objects,
  });
}

/** Only the leader applies a stack, from its own disk, so every controller gets it. */
function planApplying(draft: Draft, work: StackWork, after: After): string {
  const { name, stack, objects, directories } = work;
  const form = stack ? stackForm(stack) : {};
  const digests = Object.entries(form);
  const write = (target: Target): string => {
    const { host, facts, intent } = target;
    const present = intent === 'install' ? undefined : facts.stacks[name];
    const files = digests.filter(([file, digest]) => present?.[file] !== digest).map(([file]) => file);
    const title = stack ? writingTitle(name, files.length, digests.length) : `Empty the stack ${name}`;
    const differences = directories.get(host.name) ?? [];
    return draft.add(host.name, { kind: 'write-stack', stack: name, files }, title, {
      ...manifestsLost(target, name, form),
      name,
      after,
      differences,
    });
  };
  const writes = futureControllers(draft.declaration)
    .filter(({ host }) => objects.length > 0 || directories.has(host.name))
    .map(write);

  const title = `Wait for k0s to ${stack ? 'apply' : 'prune'} the stack ${name}`;
  return draft.add(undefined, { kind: 'await-stack', stack: name }, title, {
    name,
    after: writes,
    ...objectsLost(objects, !stack),
    differences: objects,
  });
}

function planForgetting(draft: Draft, { name, directories }: StackWork, after: After): void {
  const title = `Remove the directory of the stack ${name}`;
  for (const { host } of futureControllers(draft.declaration)) {
    if (directories.has(host.name))
      draft.add(host.name, { kind: 'forget-stack', stack: name }, title, { name, after });
  }
}

function writingTitle(name: string, sent: number, total: number): string {
  return sent > 0
    ? `Write the stack ${name} (${sent} of ${total} files)`
    : `Have k0s apply the stack ${name} again`;
}
