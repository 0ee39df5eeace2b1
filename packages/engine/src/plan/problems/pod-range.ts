import { isController, type ValueMap } from '@k0sway/config';
import type { Target } from '../../declare/declaration.js';
import { textAt } from '../../declare/k0s-config.js';
import { changesVersion, isFresh, servingControllers } from '../../declare/roster.js';
import { currentVersion } from '../../observe/state.js';
import type { Draft } from '../draft.js';
import { minorOf } from '../versions.js';
import type { HostProblems } from './on-host.js';

const FIRST_TO_READ_FILE = 37;
const DEFAULT_RANGE = '10.244.0.0/16';

function rangeOf(config: ValueMap | undefined): string {
  return textAt(config, 'spec', 'network', 'podCIDR') ?? DEFAULT_RANGE;
}

function readsFile(version: string | undefined): boolean {
  return (minorOf(version) ?? 0) >= FIRST_TO_READ_FILE;
}

/** Under dynamic configuration, newer controllers take the pod range from k0s.yaml, where older ones never looked. */
export function* podRangeProblems(draft: Draft, target: Target): HostProblems {
  const { host, facts, binary, install } = target;
  const { dynamicConfig } = draft.declaration.live ?? {};
  if (!dynamicConfig || !isController(host.role) || !readsFile(binary.version)) return;
  const isWritten = isFresh(target) || draft.differencesOf(host.name, 'config').length > 0;
  if (!isWritten && !changesVersion(target)) return;

  const serving = servingControllers(draft.declaration);
  const allReadFile = serving.every((other) => readsFile(currentVersion(other.facts)));
  const inUse = rangeOf(allReadFile ? (facts.config ?? serving[0]?.facts.config) : dynamicConfig);
  // Autopilot swaps the binary before any k0s.yaml is written.
  const isLate = draft.options.strategy === 'autopilot' && !isFresh(target) && changesVersion(target);
  const futures = [isWritten ? target.config : facts.config, ...(isLate ? [facts.config] : [])];
  const other = futures.map(rangeOf).find((range) => range !== inUse);
  if (other === undefined) return;
  yield {
    code: 'pod-range',
    message: `${binary.version} would take the pod range ${other} from its k0s.yaml, but the cluster uses ${inUse}.`,
    cure: `State spec.network.podCIDR: ${inUse} in the file, and in ${install.paths.config} on each controller.`,
  };
}
