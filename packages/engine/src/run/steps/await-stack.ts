import type { KubernetesObject } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';
import pMap from 'p-map';
import { compareObject, isApplied, objectsOf, strayObjects } from '../../compare/objects.js';
import { linesOf } from '../../host/sections.js';
import { describeObject, identityOf, named, objectFinder } from '../../kube/identity.js';
import type { KubeObject } from '../../kube/objects.js';
import type { Run, StepOf } from '../context.js';
import { pollUntilClear } from '../poll.js';
import { liveObjects, PATCHES_AT_ONCE, relabel } from './stacks.js';
import { STACK_LABEL, PARKED } from '../../kube/paths.js';

/** k0s gives up on a stack after about a minute of retries. These errors no retry can cure. */
const HOPELESS =
  /is invalid|cannot be handled|cannot unmarshal|field is immutable|namespace may not be set|does not allow this method/;
const LOG_EVERY_MS = 3_000;
const OBJECTS_NAMED = 3;

/** k0s keeps no status for a stack, so the objects themselves are read, and its log for the reason. */
export async function awaitStack(run: Run, step: StepOf<'await-stack'>): Promise<void> {
  const { stack: name } = step.action;
  const objects = objectsOf(run.declaration.stacks?.find((stack) => stack.name === name));
  const repaired = new Set<KubernetesObject>();
  const earlier = new Set(await applierErrors(run, name));
  let loggedAt = Date.now();
  const newError = async (): Promise<string | undefined> =>
    (await applierErrors(run, name)).findLast((line) => !earlier.has(line));

  const obstacle = async (): Promise<string | undefined> => {
    const live = await liveObjects(run);
    await claim(run, name, objects, live);
    await repairEdits(run, objects, live, repaired);
    const reason = outstanding(name, objects, live);
    if (reason && Date.now() - loggedAt > LOG_EVERY_MS) {
      loggedAt = Date.now();
      await claim(run, name, objects, await unlabelled(run, objects, live));
      const line = await newError();
      if (line && (HOPELESS.test(line) || line.includes('level=error')))
        throw stackFailure(name, reason, line);
    }
    return reason;
  };
  await pollUntilClear(obstacle, {
    timeoutMs: run.session.cluster.options.wait.timeoutMs,
    signal: run.signal,
    onReason: (reason) => run.progress(step, reason),
    failure: async (reason) => stackFailure(name, reason, await newError()),
  });
}

/** k0s 1.36.3 passes over an object whose manifest is unchanged, and so never labels one that has moved to the stack. */
async function claim(
  run: Run,
  stack: string,
  objects: readonly KubernetesObject[],
  live: readonly KubeObject[],
): Promise<void> {
  const find = objectFinder(live);
  const arrived = objects.filter((object) => {
    const found = find(object);
    return (found?.metadata.labels?.[STACK_LABEL] ?? PARKED) === PARKED && isApplied(object, found);
  });
  await pMap(arrived, (object) => relabel(run, object, stack), { concurrency: PATCHES_AT_ONCE });
}

/** Objects that were once released are in no list by label. */
async function unlabelled(
  run: Run,
  objects: readonly KubernetesObject[],
  live: readonly KubeObject[],
): Promise<KubeObject[]> {
  const find = objectFinder(live);
  const missing = objects
    .filter((object) => !find(object))
    .map((object) => JSON.stringify(identityOf(object)));
  return missing.length > 0 ? (await run.api.query(['objects'], missing.join('\n'))).listedObjects() : [];
}

/** What k0s has yet to apply or prune, in words. */
function outstanding(
  stack: string,
  objects: readonly KubernetesObject[],
  live: readonly KubeObject[],
): string | undefined {
  const find = objectFinder(live);
  const pending = objects.filter((object) => !isApplied(object, find(object)));
  const waiting = [
    ...pending.map((object) => `${describeObject(object)} is ${find(object) ? 'not up to date' : 'missing'}`),
    ...strayObjects(stack, objects, live).map((object) => `${describeObject(named(object))} is not pruned`),
  ];
  if (waiting.length === 0) return undefined;
  const more = waiting.length > OBJECTS_NAMED ? ` and ${waiting.length - OBJECTS_NAMED} more` : '';
  return waiting.slice(0, OBJECTS_NAMED).join(', ') + more;
}

/** k0s passes over an object whose manifest has not changed, however it was edited since. Each is repaired once. */
async function repairEdits(
  run: Run,
  objects: readonly KubernetesObject[],
  live: readonly KubeObject[],
  repaired: Set<KubernetesObject>,
): Promise<void> {
  const find = objectFinder(live);
  const edited = objects
    .filter((object) => isApplied(object, find(object)) && !repaired.has(object))
    .filter((object) => compareObject(object, find(object), true).length > 0);
  for (const object of edited) repaired.add(object);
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

function stackFailure(stack: string, reason: string, logLine: string | undefined): K0swayError {
  const quoted = logLine ? ` k0s says: ${errorIn(logLine)}` : '';
  return new K0swayError('stack-failed', `The stack ${stack} was not applied: ${reason}.${quoted}`, {
    hint: 'Correct the manifest and apply again.',
  });
}

function errorIn(line: string): string {
  return (/error="((?:\\.|[^"\\])*)"/.exec(line)?.[1] ?? line).replaceAll('\\"', '"').replaceAll('\\n', '; ');
}
