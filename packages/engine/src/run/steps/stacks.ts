import type { Stack } from '@k0sway/config';
import { snapshot } from '@k0sway/drift';
import { Sensitive } from '@k0sway/secrets';
import pMap from 'p-map';
import { quote } from 'shlex';
import { labelledObjects } from '../../compare/objects.js';
import { stackForm } from '../../declare/applied.js';
import { named, type Named } from '../../kube/identity.js';
import type { KubeObject } from '../../kube/objects.js';
import { PARKED, STACK_LABEL } from '../../kube/paths.js';
import { kindQueries, stackKinds } from '../../observe/cluster.js';
import type { HostRecord } from '../../observe/record.js';
import { installVariables, type Run, type StepOf } from '../context.js';

export const PATCHES_AT_ONCE = 4;

export async function writeStack(run: Run, { host, action }: StepOf<'write-stack'>): Promise<void> {
  const target = run.target(host);
  const stack = run.declaration.stacks?.find(({ name }) => name === action.stack);
  const files = stack?.files ?? [];
  const changed = new Set(action.files);
  const calls = files
    .filter(({ name }) => changed.has(name))
    .map(({ name, content }) => `put ${quote(name)} ${quote(content.reveal())}\n`);
  const record = run.record(target, (current) => withStack(current, action.stack, stack));
  const variables = {
    ...installVariables(target),
    STACK: action.stack,
    KEEP: files.map(({ name }) => name).join('/'),
    RECORD: record,
  };
  await run.shell(target).run('stack', variables, { stdin: new Sensitive(`${calls.join('')}# end`) });
}

/** The record of a controller that holds the stack. One that the file has dropped is held empty. */
export function withStack(record: HostRecord, name: string, stack: Stack | undefined): HostRecord {
  const kinds = [...(record.stackKinds ?? []), ...stackKinds({ stacks: stack ? [stack] : [] })];
  return {
    ...record,
    stacks: { ...record.stacks, [name]: snapshot(stack && stackForm(stack)) },
    stackKinds: [...new Set(kinds)].sort(),
  };
}

export async function forgetStack(run: Run, { host, action }: StepOf<'forget-stack'>): Promise<void> {
  const target = run.target(host);
  const record = run.record(target, ({ stacks = {}, stackKinds: kinds }) => {
    const rest = Object.entries(stacks).filter(([name]) => name !== action.stack);
    return { stacks: Object.fromEntries(rest), stackKinds: rest.length > 0 ? kinds : [] };
  });
  await run
    .shell(target)
    .run('forget-stack', { ...installVariables(target), STACK: action.stack, RECORD: record });
}

export async function liveObjects(run: Run): Promise<KubeObject[]> {
  const recorded = [...run.controllers].flatMap(({ facts }) => facts.record?.stackKinds ?? []);
  const kinds = new Set([...stackKinds(run.session.cluster), ...recorded]);
  return (await run.api.query(kindQueries([...kinds]))).listedObjects();
}

export function relabel(run: Run, object: Named, stack: string | null): Promise<void> {
  return run.api.patch(object, { metadata: { labels: { [STACK_LABEL]: stack } } });
}

/** k0s prunes by label, so objects without one are safe from it. */
export async function releaseStack(run: Run, { action }: StepOf<'release-stack'>): Promise<void> {
  const objects = labelledObjects(action.stack, await liveObjects(run));
  await pMap(objects, (object) => relabel(run, named(object), null), { concurrency: PATCHES_AT_ONCE });
}

export async function parkObjects(run: Run, { action }: StepOf<'park-objects'>): Promise<void> {
  await pMap(action.objects, (object) => relabel(run, object, object.toStack ? PARKED : null), {
    concurrency: PATCHES_AT_ONCE,
  });
}
