import { fingerprint, recordedAt } from '@k0sway/drift';
import { READ_BY_OTHERS } from './problems/files.js';
import { isImageBundle } from '../artifacts/destinations.js';
import type { Target } from '../declare/declaration.js';
import type { After, Draft } from './draft.js';
import { isNamedBySettings } from './read-files.js';

/** After the host's restart, which may be what ends its use of them. A file that we did not make is never removed. */
export function planDroppedFiles(draft: Draft, target: Target, after: After): void {
  const { host, facts } = target;
  const differences = draft.differencesOf(host.name, 'dropped-file');
  if (differences.length === 0) return;

  const { restored, removed, left } = fatesOfDropped(target);
  for (const path of left) {
    draft.notices.push(
      `${host.name}: ${path} was there before k0sway and has no original, so it is left as it is.`,
    );
  }
  const loses = [...removed, ...restored].filter((path) => facts.files[path] && mayBeMissed(target, path));
  const work = [
    ...(removed.length > 0 ? [`remove ${removed.join(', ')}`] : []),
    ...(restored.length > 0 ? [`put back ${restored.join(', ')}`] : []),
  ];
  const title = `Give up the files that are no longer listed${work.length > 0 ? `: ${work.join('; ')}` : ''}`;
  draft.add(host.name, { kind: 'retire-files', removed, restored }, title, {
    after,
    differences,
    ...(loses.length > 0 && { harm: 'destroys', loses }),
  });
}

/** What becomes of each file that is no longer listed. */
export function fatesOfDropped({
  facts,
  dropped,
}: Target): Record<'restored' | 'removed' | 'left', string[]> {
  const restored = dropped.filter((path) => facts.originals.includes(path));
  const present = dropped.filter((path) => facts.files[path] && !restored.includes(path));
  const removed = present.filter((path) => facts.record?.created?.includes(path));
  return { restored, removed, left: present.filter((path) => !removed.includes(path)) };
}

/** Somebody has changed it since, it is private as a key is, or k0s reads it, as it does a manifest. */
function mayBeMissed(target: Target, path: string): boolean {
  const { files, record, paths, config } = target.facts;
  if (isImageBundle(path, paths.dataDir)) return false;
  const asPlaced = recordedAt(record?.files?.[path], 'sha256').digest === fingerprint(files[path]?.sha256);
  const isPrivate = !((files[path]?.mode ?? 0) & READ_BY_OTHERS);
  const isRead = [target, { ...target, config }].some((settings) => isNamedBySettings(settings, path));
  return !asPlaced || isPrivate || isRead || path.startsWith(`${paths.dataDir}/`);
}
