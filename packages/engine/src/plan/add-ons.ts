import { stackForm } from '../declare/applied.js';
import type { ClusterDifference } from '../compare/difference.js';
import { futureControllers } from '../compare/membership.js';
import { itemsOf } from './changes.js';
import type { After, Draft } from './draft.js';

const PRECIOUS = /^(Namespace|CustomResourceDefinition|PersistentVolumeClaim|PersistentVolume) /;

/** `api`: after these the API answers and the controllers have their configuration. `nodes`: and every node has joined. */
export function planAddOns(draft: Draft, api: After, nodes: After): void {
  const charts = planCharts(draft, api, nodes);
  const ofStacks = draft.differences.filter(
    ({ subject, item }) => (subject === 'stack' || subject === 'object') && item,
  );
  const stacks = itemsOf(ofStacks).map((name) =>
    planStack(
      draft,
      name,
      ofStacks.filter(({ item }) => item === name),
      api,
      charts,
    ),
  );

  const loose = draft.differencesOf(undefined, 'object').filter(({ item }) => !item);
  if (loose.length > 0) {
    draft.add(undefined, { kind: 'apply-objects' }, "Apply the file's other documents", {
      after: [...api, charts, ...stacks],
      differences: loose,
    });
  }
  if (draft.declaration.heldBack.length > 0) {
    draft.continues = true;
    draft.notices.push(
      `Once the charts of a lower order are reconciled, these follow: ${draft.declaration.heldBack.join(', ')}.`,
    );
  }
}

function planCharts(draft: Draft, api: After, nodes: After): string | undefined {
  const { founder, charts = [] } = draft.declaration;
  const dynamic = draft.differencesOf(undefined, 'dynamic-config');
  const differences = draft.differencesOf(undefined, 'chart', 'release');
  const updated =
    dynamic.length > 0
      ? draft.add(undefined, { kind: 'update-dynamic-config' }, 'Update the live cluster configuration', {
          after: api,
          differences: dynamic,
        })
      : undefined;
  const after = [...api, updated];

  const wanted = itemsOf(differences).filter((name) => charts.some((chart) => chart.name === name));
  for (const name of itemsOf(differences).filter((other) => !wanted.includes(other))) {
    const removal = {
      name,
      after,
      harm: 'destroys',
      differences: differences.filter(({ item }) => item === name),
    } as const;
    draft.add(undefined, { kind: 'remove-chart', chart: name }, `Uninstall the chart ${name}`, removal);
  }

  // k0s rewrites a Chart only when its entry in the configuration changes.
  const rewritten = (name: string): boolean =>
    founder !== undefined ||
    draft.differences.some(
      ({ subject, key }) => subject.endsWith('config') && key?.includes(`charts[${name}]`),
    );
  const repairs = wanted
    .filter(
      (name) =>
        !rewritten(name) && differences.some(({ item, subject }) => item === name && subject === 'chart'),
    )
    .map((name) =>
      draft.add(undefined, { kind: 'repair-chart', chart: name }, `Put the chart ${name} back as declared`, {
        name,
        after,
      }),
    );
  if (wanted.length === 0) return undefined;
  return draft.add(
    undefined,
    { kind: 'await-charts', charts: wanted },
    `Wait for the charts ${wanted.join(', ')}`,
    {
      after: [...after, ...nodes, ...repairs],
      differences: differences.filter(({ item = '' }) => wanted.includes(item)),
    },
  );
}

/** Only the leader applies a stack, from its own disk, so every controller gets it. */
function planStack(
  draft: Draft,
  name: string,
  differences: readonly ClusterDifference[],
  api: After,
  charts: string | undefined,
): string {
  const stack = draft.declaration.stacks?.find((declared) => declared.name === name);
  const controllers = futureControllers(draft.declaration);
  const objects = differences.filter(({ subject }) => subject === 'object');
  const on = (host: string): ClusterDifference[] =>
    differences.filter((difference) => difference.host === host);
  const forget = (after: string): string => {
    for (const { host } of controllers.filter((controller) => on(controller.host.name).length > 0)) {
      draft.add(
        host.name,
        { kind: 'forget-stack', stack: name },
        `Remove the directory of the stack ${name}`,
        { name, after: [after] },
      );
    }
    return after;
  };
  if (stack?.release) {
    const title = `Release the stack ${name}, and leave its objects in place`;
    return forget(
      draft.add(undefined, { kind: 'release-stack', stack: name }, title, {
        name,
        after: api,
        differences: objects,
      }),
    );
  }

  const harm = objects.some(
    ({ expected, key = '' }) => expected === null && PRECIOUS.test(key) && key.split(' ').length === 2,
  )
    ? 'destroys'
    : 'none';
  const digests = Object.entries(stack ? stackForm(stack) : {});
  const writes = controllers
    .filter(({ host }) => objects.length > 0 || on(host.name).length > 0)
    .map(({ host, facts, intent }) => {
      const files = digests
        .filter(([file, digest]) => intent === 'install' || facts.stacks[name]?.[file] !== digest)
        .map(([file]) => file);
      const title = stack
        ? `Write the stack ${name} (${files.length} of ${digests.length} files)`
        : `Empty the stack ${name}`;
      const after = [...api, stack?.after.length ? charts : undefined];
      return draft.add(host.name, { kind: 'write-stack', stack: name, files }, title, {
        name,
        after,
        differences: on(host.name),
      });
    });
  const title = stack ? `Wait for k0s to apply the stack ${name}` : `Wait for k0s to prune the stack ${name}`;
  const applied = draft.add(undefined, { kind: 'await-stack', stack: name }, title, {
    name,
    after: writes,
    harm,
    differences: objects,
  });
  return stack ? applied : forget(applied);
}
