import { unitsAmong } from '../artifacts/node-paths.js';
import { type ClusterDifference, itemsOf } from '../compare/difference.js';
import { PREPARATION_SUBJECTS } from '../compare/node.js';
import type { Target } from '../declare/declaration.js';
import type { Change } from './change.js';
import type { After, Draft } from './draft.js';

// What is brought to a host while its k0s goes on as it is.

/** Places the files that need no restart, and stages and vets what the change will swap in. Returns the last step. */
export function planStaging(draft: Draft, target: Target, change?: Change): string | undefined {
  const { name } = target.host;
  const { binary = false, config = false, files = [] } = change?.swap ?? {};
  const differences = draft.differencesOf(name, 'file').filter(({ item = '' }) => !files.includes(item));
  planPlacing(draft, target, itemsOf(differences), { differences });
  if (binary || config || files.length > 0) {
    const title = binary ? `Bring and verify k0s ${target.binary.version}` : 'Check the new configuration';
    draft.add(name, { kind: 'stage', binary, files }, title, { group: 'hosts' });
  }
  return draft.lastOn(target);
}

/** Stages and vets the binary of a new install. */
export function planBringing(draft: Draft, target: Target, after?: After): string {
  const { host, facts, binary } = target;
  const brings = binary.sha256 !== facts.binary?.sha256;
  const title = `${brings ? 'Bring and verify' : 'Check'} k0s ${binary.version ?? binary.artifact?.name}`;
  return draft.add(host.name, { kind: 'stage', binary: brings, files: [] }, title, { after, group: 'hosts' });
}

/** Places the files, and then prepares the node, which may need them. */
export function planPlacing(
  draft: Draft,
  target: Target,
  files: readonly string[],
  { after, differences = [] }: { after?: After; differences?: readonly ClusterDifference[] },
): void {
  if (files.length > 0) {
    const title = `Place ${files.join(', ')}`;
    draft.add(target.host.name, { kind: 'place-files', files }, title, {
      after,
      differences,
      group: 'hosts',
    });
  }
  planNodePreparation(draft, target, files, after);
}

function planNodePreparation(
  draft: Draft,
  { host, managed }: Target,
  placed: readonly string[],
  after?: After,
): void {
  const differences = draft.differencesOf(host.name, ...PREPARATION_SUBJECTS);
  if (differences.length === 0 && !placed.some((path) => managed.includes(path))) return;
  const restart = [...unitsAmong(managed)]
    .filter(([, files]) => files.some((path) => placed.includes(path)))
    .map(([unit]) => unit);
  draft.add(host.name, { kind: 'prepare-node', restart }, 'Prepare the node', {
    after,
    differences,
    group: 'hosts',
  });
}
