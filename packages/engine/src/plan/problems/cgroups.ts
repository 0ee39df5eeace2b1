import {
  compareVersions,
  type Flags,
  isFlagOn,
  kubeletArgument,
  listAt,
  runsPods,
  valueAt,
  type ValueMap,
} from '@k0sway/config';
import type { Target } from '../../declare/declaration.js';
import { changesVersion, isFresh } from '../../declare/roster.js';
import { configInForce, profileName } from '../../declare/worker-settings.js';
import type { Machine } from '../../observe/facts.js';
import type { Draft } from '../draft.js';
import { minorOf } from '../versions.js';
import type { HostProblems } from './on-host.js';

const FIRST_KUBELET_TO_REFUSE = 35;
const FIRST_TO_CHECK = 'v1.35.4+k0s.0';
const FIRST_TO_INSTALL_UNCHECKED = 'v1.35.5+k0s.0';
const SKIP_CHECKS = 'ignore-pre-flight-checks';

/** OpenRC mounts them only as k0s's service starts, so nothing is known of them yet. */
export function awaitsCgroups({ init, cgroups }: Machine): boolean {
  return init === 'openrc' && cgroups.controllers.length === 0;
}

/** What a host on cgroup v1 would not start without. */
export function* cgroupV1Problems(draft: Draft, target: Target): HostProblems {
  const {
    host,
    facts,
    binary: { version = '' },
  } = target;
  if (!runsPods(host.role) || facts.machine.cgroups.version !== 1 || awaitsCgroups(facts.machine)) return;
  if ((minorOf(version) ?? 0) < FIRST_KUBELET_TO_REFUSE) return;
  const moves = isFresh(target) || changesVersion(target);
  if (!moves && draft.differencesOf(host.name, 'flags', 'worker-profile').length === 0) return;

  const { flags, config } = settingsAtStart(draft, target);
  const isChecked = compareVersions(version, FIRST_TO_CHECK) >= 0;
  const takesFlag = compareVersions(version, FIRST_TO_INSTALL_UNCHECKED) >= 0;
  const skipsChecks = isFlagOn(flags, SKIP_CHECKS);
  const needs = [
    !takesFlag && (isChecked || skipsChecks) && 'use v1.35.5 or later',
    !kubeletTolerates(flags, config) && `set failCgroupV1: false in the worker profile ${profileName(flags)}`,
    isChecked && !skipsChecks && `add --${SKIP_CHECKS} to its installFlags`,
  ].filter(Boolean);
  if (needs.length === 0) return;
  const { scope, cluster } = draft.declaration;
  const comesTooLate = !kubeletTolerates(flags, config) && kubeletTolerates(flags, cluster.k0s.config);
  const hints = [
    comesTooLate && ' The profile must be in force first: apply it before you change the version.',
    (scope === 'upgrade' || draft.options.strategy === 'autopilot') && ' Only `k0sway apply` changes flags.',
  ].filter(Boolean);
  yield {
    code: 'cgroup-v1',
    message: `uses cgroup v1, on which ${version} does not start as it is set up.`,
    cure: `Boot it with cgroup v2, or ${needs.join(', and ')}.${hints.join('')}`,
  };
}

/** A run that changes only the binary leaves the flags and the profiles as they are. */
function settingsAtStart(
  { declaration, options }: Draft,
  target: Target,
): { flags: Flags; config: ValueMap | undefined } {
  const { cluster, config, live, workers, dynamic } = declaration;
  const { host, facts, aspects, install } = target;
  const handedOver = options.strategy === 'autopilot' && !isFresh(target) && changesVersion(target);
  const flags = aspects.has('service') && !handedOver ? install.flags : (facts.unit?.flags ?? install.flags);
  if (!live) return { flags, config };
  const running = declaration.targets.find((other) => other.facts.config)?.facts.config;
  const inForce = configInForce(running, live.dynamicConfig);
  // A controller's own kubelet starts before the live configuration is updated.
  const tooLate =
    handedOver || (dynamic && host.role !== 'worker' && !isFresh(target) && changesVersion(target));
  return { flags, config: workers.profiles === 'changing' && !tooLate ? cluster.k0s.config : inForce };
}

function kubeletTolerates(flags: Flags, config: ValueMap | undefined): boolean {
  const stated = kubeletArgument(flags, 'fail-cgroupv1');
  if (stated !== undefined) return stated === 'false';
  // The kubelet's own files are not looked into.
  if (kubeletArgument(flags, 'config-dir') ?? kubeletArgument(flags, 'config')) return true;
  return listAt(config, 'spec', 'workerProfiles').some(
    (profile) =>
      valueAt(profile, 'name') === profileName(flags) && valueAt(profile, 'values', 'failCgroupV1') === false,
  );
}
