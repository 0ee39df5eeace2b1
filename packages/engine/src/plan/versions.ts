import { compareVersions, isController, parseVersion, runsPods } from '@k0sway/config';
import { futureControllers, servingControllers } from '../compare/membership.js';
import type { Declaration, Target } from '../declare/declaration.js';
import { isFresh } from '../declare/target.js';
import type { Problem } from '../errors.js';
import { currentVersion } from '../observe/state.js';
import type { PlanOptions } from './draft.js';

const KUBELET_MAY_TRAIL_BY = 3;
const FIRST_WITH_ETCD_3_6 = 34;
const FIRST_WITHOUT_CGROUP_V1 = 35;
const FIRST_WITH_CONTAINERD_2 = 36;

export function minorOf(version: string | undefined): number | undefined {
  return parseVersion(version ?? '')?.minor;
}

export function changesMinor({ facts, binary }: Target): boolean {
  return minorOf(currentVersion(facts)) !== minorOf(binary.version);
}

/** Whether the host's etcd, as it is or as its k0s implies, is still to go from 3.5 to 3.6. */
export function crossesEtcdMinor({ facts, binary }: Target): boolean {
  const old =
    facts.etcdVersion?.startsWith('3.5.') ??
    (minorOf(currentVersion(facts)) ?? Infinity) < FIRST_WITH_ETCD_3_6;
  return facts.datastore === 'etcd' && old && (minorOf(binary.version) ?? 0) >= FIRST_WITH_ETCD_3_6;
}

export function versionProblems(declaration: Declaration, options: PlanOptions): Problem[] {
  const moving = declaration.targets.filter(
    (target) =>
      isFresh(target) || (target.intent === 'keep' && currentVersion(target.facts) !== target.binary.version),
  );
  const minors = (versions: (string | undefined)[]): number[] =>
    versions.flatMap((version) => minorOf(version) ?? []);
  const future = minors(futureControllers(declaration).map(({ binary }) => binary.version));
  const serving = minors(servingControllers(declaration).map(({ binary }) => binary.version));
  const steps = moving.flatMap((target) => stepProblems(target, options));
  if (steps.length > 0) return steps;
  return [
    ...moving.flatMap((target) => [
      ...skewProblems(target, future, serving),
      ...hazards(target, declaration),
    ]),
    ...(moving.some(
      ({ host, binary }) => isController(host.role) && (minorOf(binary.version) ?? 0) >= FIRST_WITH_ETCD_3_6,
    )
      ? servingControllers(declaration).flatMap(etcdProblems)
      : []),
    ...(moving.some(({ host }) => isController(host.role)) ? laggards(declaration, Math.max(...future)) : []),
  ];
}

function stepProblems(target: Target, { allowDowngrade }: PlanOptions): Problem[] {
  const [from, to] = [
    parseVersion(currentVersion(target.facts) ?? ''),
    parseVersion(target.binary.version ?? ''),
  ];
  if (isFresh(target) || !from || !to) return [];
  const host = target.host.name;
  if (
    compareVersions(to.text, from.text) < 0 &&
    !(allowDowngrade && from.minor === to.minor && from.major === to.major)
  ) {
    const cure =
      from.minor === to.minor
        ? 'A lower patch takes --disable-downgrade-check.'
        : 'To go back a minor, restore a backup.';
    return [{ code: 'downgrade', host, message: `runs ${from.text}, and ${to.text} is lower.`, cure }];
  }
  if (to.minor <= from.minor + 1 && to.major === from.major) return [];
  const cure = `Upgrade to v${from.major}.${from.minor + 1} first.`;
  return [
    { code: 'minor-skipped', host, message: `going from ${from.text} to ${to.text} skips a minor.`, cure },
  ];
}

function skewProblems(target: Target, future: number[], serving: number[]): Problem[] {
  const minor = minorOf(target.binary.version);
  if (minor === undefined) return [];
  const problem = (message: string, cure: string): Problem[] => [
    { code: 'version-skew', host: target.host.name, message, cure },
  ];
  if (!isController(target.host.role)) {
    if (future.some((other) => other < minor))
      return problem('would be ahead of a controller.', 'Upgrade the controllers first.');
    const trails = future.some((other) => other - minor > KUBELET_MAY_TRAIL_BY);
    return trails
      ? problem('would trail the controllers by more than three minors.', 'Give its pool a later version.')
      : [];
  }
  const apart = serving.some((other) => Math.abs(other - minor) > 1 || (isFresh(target) && other > minor));
  return apart
    ? problem('would be too far from the other controllers.', 'Bring them to one version first.')
    : [];
}

function laggards({ live, targets }: Declaration, newest: number): Problem[] {
  const planned = new Map(targets.map((target) => [target.nodeName, target]));
  return (live?.nodes ?? []).flatMap(({ metadata: { name }, status }) => {
    const minor = Number(/^v\d+\.(\d+)/.exec(status?.nodeInfo?.kubeletVersion ?? '')?.[1]);
    if (!(newest - minor > KUBELET_MAY_TRAIL_BY) || planned.get(name)?.intent === 'remove') return [];
    return [
      {
        code: 'version-skew',
        message: `Node ${name} would trail the controllers by more than three minors.`,
        cure: 'Upgrade it first.',
      },
    ];
  });
}

function etcdProblems({ host, facts: { datastore, etcdVersion = '' } }: Target): Problem[] {
  if (datastore !== 'etcd' || !(Number(/^3\.5\.(\d+)/.exec(etcdVersion)?.[1]) < 26)) return [];
  const message = `has etcd ${etcdVersion}, and etcd 3.6 needs 3.5.26 first.`;
  return [
    {
      code: 'etcd-too-old',
      host: host.name,
      message,
      cure: 'Upgrade to v1.33.8+k0s.1 or a later 1.33 first.',
    },
  ];
}

function hazards(target: Target, { config }: Declaration): Problem[] {
  const { host, facts, binary, install, files } = target;
  const minor = minorOf(binary.version) ?? 0;
  const problems: Problem[] = [];
  const add = (code: string, message: string, cure: string): void =>
    void problems.push({ code, host: host.name, message, cure });

  if (!runsPods(host.role)) return problems;
  const tolerated = /fail-cgroupv1=false|"failCgroupV1":false/.test(JSON.stringify([install.flags, config]));
  if (minor >= FIRST_WITHOUT_CGROUP_V1 && facts.machine.cgroups.version === 1 && !tolerated) {
    add(
      'cgroup-v1',
      `uses cgroup v1, which the kubelet of ${binary.version} refuses.`,
      'Boot it with cgroup v2, or set failCgroupV1: false in its worker profile.',
    );
  }
  const replaced = (path: string): boolean =>
    files.some((file) => file.destination === path && file.artifact.sha256 !== facts.files[path]?.sha256);
  const dropIns = facts.oldContainerdDropIns.filter((path) => !replaced(path));
  if (minor >= FIRST_WITH_CONTAINERD_2 && dropIns.length > 0) {
    add(
      'containerd-drop-in',
      `${binary.version} refuses the version 2 format of ${dropIns.join(', ')}.`,
      "Rewrite it in containerd's version 3 format.",
    );
  }
  return problems;
}
