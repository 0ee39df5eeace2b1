import type { KubernetesObject } from '@k0sway/config';
import { snapshot } from '@k0sway/drift';
import { K0swayError, Sensitive } from '@k0sway/secrets';
import pMap from 'p-map';
import { quote } from 'shlex';
import { compareObject, isApplied, labelledObjects, objectsOf, strayObjects } from '../../compare/objects.js';
import { stackForm } from '../../declare/applied.js';
import { linesOf } from '../../host/sections.js';
import { describeObject, named, objectFinder } from '../../kube/identity.js';
import type { KubeObject } from '../../kube/objects.js';
import { STACK_LABEL } from '../../kube/paths.js';
import { stackKinds } from '../../observe/cluster.js';
import { installVariables, type Run, type StepOf } from '../context.js';
import { pollUntilClear } from '../poll.js';

const PATCHES_AT_ONCE = 4;
/** k0s gives up on a stack after about a minute of retries. These errors no retry can cure. */
const HOPELESS =
  /is invalid|cannot be handled|cannot unmarshal|field is immutable|namespace may not be set|does not allow this method/;
const LOG_EVERY_MS = 3_000;

export async function writeStack(run: Run, { host, action }: StepOf<'write-stack'>): Promise<void> {
  const target = run.target(host);
  const stack = run.declaration.stacks?.find(({ name }) => name === action.stack);
  const files = stack?.files ?? [];
  const changed = new Set(action.files);
  const calls = files
    .filter(({ name }) => changed.has(name))
    .map(({ name, content }) => `put ${quote(name)} ${quote(content.reveal())}\n`);
  const record = run.record(target, ({ stacks, stackKinds: kinds = [] }) => ({
    stacks: { ...stacks, [action.stack]: snapshot(stack && stackForm(stack)) },
    stackKinds: [...new Set([...kinds, ...stackKinds({ stacks: stack ? [stack] : [] })])].sort(),
  }));
  const variables = {
    ...installVariables(target),
    STACK: action.stack,
    KEEP: files.map(({ name }) => name).join('/'),
    RECORD: record,
  };
  await run.shell(target).run('stack', variables, { stdin: new Sensitive(`${calls.join('')}# end`) });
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

async function liveObjects(run: Run): Promise<KubeObject[]> {
  const recorded = [...run.controllers].flatMap(({ facts }) => facts.record?.stackKinds ?? []);
  return (
    await run.api.query([...new Set([...stackKinds(run.session.cluster), ...recorded])])
  ).listedObjects();
}

/** k0s prunes by label, so objects without one are safe from it. */
export async function releaseStack(run: Run, { action }: StepOf<'release-stack'>): Promise<void> {
  const unlabel = (object: KubeObject): Promise<void> =>
    run.api.patch(named(object), { metadata: { labels: { [STACK_LABEL]: null } } });
  await pMap(labelledObjects(action.stack, await liveObjects(run)), unlabel, {
    concurrency: PATCHES_AT_ONCE,
  });
}

/** k0s keeps no status for a stack, so the objects themselves are read, and its log for the reason. */
export async function awaitStack(run: Run, step: StepOf<'await-stack'>): Promise<void> {
  const { stack: name } = step.action;
  const objects = objectsOf(run.declaration.stacks?.find((stack) => stack.name === name));
  const repaired = new Set<KubernetesObject>();
  const earlier = new Set(await applierErrors(run, name));
  let loggedAt = Date.now();
  const newError = async (): Promise<string | undefined> =>
    (await applierErrors(run, name)).findLast((line) => !earlier.has(line));
  const failure = (reason: string, line: string | undefined): K0swayError =>
    new K0swayError(
      'stack-failed',
      `The stack ${name} was not applied: ${reason}.${line ? ` k0s says: ${errorIn(line)}` : ''}`,
      {
        hint: 'Correct the manifest and apply again.',
      },
    );

  const obstacle = async (): Promise<string | undefined> => {
    const live = await liveObjects(run);
    const find = objectFinder(live);
    const pending = objects.filter((object) => !isApplied(object, find(object)));
    await repairEdits(
      run,
      objects.filter((object) => !pending.includes(object) && !repaired.has(object)),
      find,
      repaired,
    );
    const waiting = [
      ...pending.map(
        (object) => `${describeObject(object)} is ${find(object) ? 'not up to date' : 'missing'}`,
      ),
      ...strayObjects(name, objects, live).map((object) => `${describeObject(named(object))} is not pruned`),
    ];
    if (waiting.length === 0) return undefined;
    const reason =
      waiting.slice(0, 3).join(', ') + (waiting.length > 3 ? ` and ${waiting.length - 3} more` : '');
    if (Date.now() - loggedAt > LOG_EVERY_MS) {
      loggedAt = Date.now();
      const line = await newError();
      if (line && (HOPELESS.test(line) || line.includes('level=error'))) throw failure(reason, line);
    }
    return reason;
  };
  await pollUntilClear(obstacle, {
    timeoutMs: run.session.cluster.options.wait.timeoutMs,
    signal: run.signal,
    onReason: (reason) => run.progress(step, reason),
    failure: async (reason) => failure(reason, await newError()),
  });
}

/** k0s passes over an object whose manifest has not changed, however it was edited since. */
async function repairEdits(
  run: Run,
  objects: readonly KubernetesObject[],
  find: (object: KubernetesObject) => KubeObject | undefined,
  repaired: Set<KubernetesObject>,
): Promise<void> {
  const edited = objects.filter((object) => compareObject(object, find(object), true).length > 0);
  edited.forEach((object) => repaired.add(object));
  await pMap(edited, (object) => run.api.patch(object, object.body.reveal()), {
    concurrency: PATCHES_AT_ONCE,
  });
}

async function applierErrors(run: Run, stack: string): Promise<string[]> {
  const logs = await Promise.all(
    [...run.controllers].map((controller) =>
      run.shell(controller).run('log', { LINES_WANTED: 1000, FOLLOW: false }),
    ),
  );
  const component = `component=applier-${stack} `;
  return logs
    .flatMap(({ stdout }) => linesOf(stdout))
    .filter((line) => line.includes(component) && line.includes('error='));
}

function errorIn(line: string): string {
  return (/error="((?:\\.|[^"\\])*)"/.exec(line)?.[1] ?? line).replaceAll('\\"', '"').replaceAll('\\n', '; ');
}

export async function applyObjects(run: Run): Promise<void> {
  const items = run.session.cluster.objects.map(({ body }) => body.reveal());
  const stdin = new Sensitive(JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  const apply = (tolerate?: RegExp): Promise<string> =>
    run.api.kubectl(['apply', '-f', '-'], { stdin, tolerate });
  // A first pass makes the namespaces and kinds that other documents need.
  await apply(/no matches for kind|\(NotFound\)/);
  await apply();
}
