import { compareVersions, isController, parseVersion } from '@k0sway/config';
import type { Declaration, Target } from '../../declare/declaration.js';
import { changesVersion, futureControllers, isFresh, servingControllers } from '../../declare/roster.js';
import type { Problem } from '../../errors.js';
import type { KubeNode } from '../../kube/objects.js';
import { currentVersion } from '../../observe/state.js';
import type { PlanOptions } from '../options.js';
import { minorOf } from '../versions.js';
import { type HostProblems, onHost } from './on-host.js';

const KUBELET_MAY_TRAIL_BY = 3;

/** Kubernetes's rules on upgrades and skew. */
export function versionProblems(declaration: Declaration, options: PlanOptions): Problem[] {
  const { targets } = declaration;
  const moving = targets.filter(
    (target) => isFresh(target) || (target.intent === 'keep' && changesVersion(target)),
  );
  const leaps = moving.flatMap((target) =>
    onHost(target, leapProblems(target, options), staleBinaryProblems(target)),
  );
  if (leaps.length > 0) return leaps;

  const serving = servingControllers(declaration);
  const minors = { future: minorsOf(futureControllers(declaration)), serving: minorsOf(serving) };
  const isNew = declaration.founder !== undefined && !options.restoring;
  const problems = moving.flatMap((target) =>
    onHost(target, skewProblems(target, minors), isNew ? profileProblems(target, minors.future) : []),
  );

  const controllers = moving.filter(({ host }) => isController(host.role));
  return controllers.length > 0
    ? [...problems, ...laggards(declaration, Math.max(...minors.future))]
    : problems;
}

function minorsOf(targets: readonly Target[]): number[] {
  return targets.flatMap(({ binary }) => minorOf(binary.version) ?? []);
}

/** A host goes up by one minor at most, and not down. */
function* leapProblems(target: Target, { allowDowngrade }: PlanOptions): HostProblems {
  const from = parseVersion(currentVersion(target.facts) ?? '');
  const to = parseVersion(target.binary.version ?? '');
  if (isFresh(target) || !from || !to) return;
  const sameMajor = from.major === to.major;
  const sameMinor = sameMajor && from.minor === to.minor;
  if (compareVersions(to.text, from.text) < 0 && !(allowDowngrade && sameMinor)) {
    yield {
      code: 'downgrade',
      message: `runs ${from.text}, and ${to.text} is lower.`,
      cure: sameMinor
        ? 'A lower patch takes --disable-downgrade-check.'
        : 'To go back a minor, restore a backup.',
    };
  } else if (!sameMajor || to.minor > from.minor + 1) {
    yield {
      code: 'minor-skipped',
      message: `going from ${from.text} to ${to.text} skips a minor.`,
      cure: `Upgrade to v${from.major}.${from.minor + 1} first.`,
    };
  }
}

/** The version was edited, but not the path or the digest beside it. Nothing would be staged, and so nothing vetted. */
function* staleBinaryProblems({ binary, facts }: Target): HostProblems {
  const found = facts.binary;
  if (
    !binary.version ||
    !found?.version ||
    found.sha256 !== binary.sha256 ||
    found.version === binary.version
  )
    return;
  yield {
    code: 'wrong-binary',
    message: `the file asks for ${binary.version}, but names the binary of ${found.version}.`,
    cure: 'Change `k0sBinaryPath` or `sha256` along with the version.',
  };
}

/** `future` and `serving` are the minors that those controllers will have after the run. */
function* skewProblems(
  target: Target,
  { future, serving }: Record<'future' | 'serving', readonly number[]>,
): HostProblems {
  const code = 'version-skew';
  const minor = minorOf(target.binary.version);
  if (minor === undefined) return;
  if (isController(target.host.role)) {
    if (serving.some((other) => Math.abs(other - minor) > 1 || (isFresh(target) && other > minor))) {
      const message = 'would be too far from the other controllers.';
      yield { code, message, cure: 'Bring them to one version first.' };
    }
  } else if (future.some((other) => other < minor)) {
    yield { code, message: 'would be ahead of a controller.', cure: 'Upgrade the controllers first.' };
  } else if (future.some((other) => other - minor > KUBELET_MAY_TRAIL_BY)) {
    const message = 'would trail the controllers by more than three minors.';
    yield { code, message, cure: 'Give its pool a later version.' };
  }
}

/** A worker waits for the profile of its own minor, which only a controller of that minor writes. */
function* profileProblems({ host, binary }: Target, controllers: readonly number[]): HostProblems {
  const minor = minorOf(binary.version);
  if (isController(host.role) || minor === undefined || controllers.length === 0) return;
  if (controllers.some((other) => other <= minor)) return;
  yield {
    code: 'version-skew',
    message: `could not join with ${binary.version}, as a new cluster serves only its controllers’ minor.`,
    cure: 'Give its pool the controllers’ minor, or found the cluster on the older one and then upgrade.',
  };
}

/** Nodes that the controllers would leave too far behind, whether the file lists them or not. */
function laggards({ live, targets }: Declaration, newest: number): Problem[] {
  const intents = new Map(targets.map(({ nodeName, intent }) => [nodeName, intent]));
  const trails = ({ status }: KubeNode): boolean => {
    const minor = Number(/^v\d+\.(\d+)/.exec(status?.nodeInfo?.kubeletVersion ?? '')?.[1]);
    return newest - minor > KUBELET_MAY_TRAIL_BY;
  };
  return (live?.nodes ?? [])
    .filter((node) => trails(node) && intents.get(node.metadata.name) !== 'remove')
    .map(({ metadata }) => ({
      code: 'version-skew',
      message: `Node ${metadata.name} would trail the controllers by more than three minors.`,
      cure: 'Upgrade it first.',
    }));
}
