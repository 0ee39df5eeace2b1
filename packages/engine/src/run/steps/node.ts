import { sysctlPath, unitsAmong } from '../../artifacts/node-paths.js';
import type { Target } from '../../declare/declaration.js';
import { isFresh } from '../../declare/roster.js';
import { isReady, type KubeNode } from '../../kube/objects.js';
import { PATHS } from '../../kube/paths.js';
import { recordText } from '../../observe/record.js';
import type { Run, StepOf } from '../context.js';
import { keepOriginals } from './files.js';
import { waitForNodes } from './marks.js';

/** Only files that were not there before us are removed. */
function retired({ facts: { record } }: Target, kept: readonly string[]): string[] {
  return (record?.managed ?? []).filter((path) => !kept.includes(path) && record?.created?.includes(path));
}

function restored({ facts: { record, originals } }: Target, kept: readonly string[]): string[] {
  return originals.filter((path) => record?.managed?.includes(path) && !kept.includes(path));
}

export async function prepareNode(run: Run, { host, action }: StepOf<'prepare-node'>): Promise<void> {
  const target = run.target(host);
  const { facts, firewall, managed } = target;
  const { kernelModules = [], sysctls = {} } = target.host.node ?? {};
  const gone = retired(target, managed);
  await keepOriginals(run, target);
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
    RESTORED: restored(target, managed),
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
    RESTORED: restored(target, []),
    UNDO: true,
  });
}

export function awaitNode(run: Run, { host }: StepOf<'await-node'>): Promise<void> {
  const path = `${PATHS.nodes}/${run.target(host).nodeName}`;
  return waitForNodes(run, async () =>
    isReady(await run.api.get<KubeNode>(path)) ? undefined : 'the node is not Ready',
  );
}
