import { posix } from 'node:path';
import { runsPods } from '@k0sway/config';
import { isDropIn } from '../../artifacts/destinations.js';
import { itemsOf } from '../../compare/difference.js';
import { compareFiles } from '../../compare/files.js';
import { autopilotName } from '../../declare/autopilot-name.js';
import type { Target } from '../../declare/declaration.js';
import { parsesTokenAtEveryStart } from '../../host/token-placeholder.js';
import type { Draft } from '../draft.js';
import type { HostProblems } from './on-host.js';

/** The URL from which Autopilot can fetch the host's binary. It sends no credentials. */
export function publicUrl({ binary: { artifact } }: Target): string | undefined {
  const origin = artifact?.origin;
  return origin && 'url' in origin && !origin.token && !new URL(origin.url).username ? origin.url : undefined;
}

/** What Autopilot cannot do for a host, or would do against the operator's word. */
export function* autopilotProblems(draft: Draft, target: Target): HostProblems {
  for (const cause of obstacles(draft, target)) {
    yield {
      code: 'not-for-autopilot',
      message: `Autopilot cannot upgrade it: ${cause}.`,
      cure: 'Change that, or use the default strategy.',
    };
  }
}

function* obstacles({ declaration, nodes }: Draft, target: Target): Generator<string> {
  const { host, facts, binary, install, nodeName } = target;
  if (!facts.process) yield 'it is not running';
  if (!publicUrl(target)) yield 'it gets k0s by other means than a public URL';
  if (install.flags['token-file'] && parsesTokenAtEveryStart(binary.version))
    yield `${binary.version} would not start with its scrubbed join token`;
  if (posix.basename(facts.paths.binary) !== 'k0s')
    yield 'its binary is not called k0s, and would stay as it is';
  if (!runsPods(host.role)) return;
  if (host.role === 'worker' && autopilotName(target) !== nodeName)
    yield `it would not answer to ${nodeName} until AUTOPILOT_HOSTNAME in its environment says so`;
  const dropIns = [...itemsOf(compareFiles(target)), ...target.dropped].filter(isDropIn);
  if (dropIns.length > 0) yield `${dropIns.join(', ')} would not change together with containerd`;
  if (nodes.get(nodeName)?.spec?.unschedulable) yield 'its cordon would be lifted';
  const { enabled, force, deleteEmptyDirData, podSelector } = declaration.cluster.options.drain;
  if (!enabled || !force || !deleteEmptyDirData || podSelector)
    yield 'every pod would be evicted, which the drain options forbid';
}
