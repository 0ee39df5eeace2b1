import { compare, fingerprint } from '@k0sway/drift';
import type { WantedFile } from '../artifacts/artifact.js';
import { fileForm, modeText } from '../declare/applied.js';
import type { Target } from '../declare/declaration.js';
import { about, type ClusterDifference, fileMoved, movedBy } from './difference.js';

export function compareFiles(target: Target): ClusterDifference[] {
  return target.files.flatMap((file) => about(file.destination, compareFile(target, file)));
}

export function compareDroppedFiles({ host, facts, dropped }: Target): ClusterDifference[] {
  return dropped.flatMap((path) =>
    about(path, [
      fileMoved(host.name, 'dropped-file', null, facts.files[path] ? 'present' : 'recorded', path),
    ]),
  );
}

function compareFile({ host, facts }: Target, file: WantedFile): ClusterDifference[] {
  const { destination } = file;
  const found = facts.files[destination];
  const recorded = facts.record?.files?.[destination];
  if (!found) return [movedBy(recorded ? 'host' : 'file')(host.name, 'file', 'present', null, destination)];

  const declared = fileForm(file);
  // A download with no digest is known only by the URL that it came from.
  const sameSource = !recorded || recorded.source === fingerprint(declared.source);
  const live = {
    sha256: declared.sha256 && found.sha256,
    source: declared.source && (sameSource ? declared.source : 'another URL'),
    mode: modeText(found.mode),
    user: ownerLike(file.user, found.user),
    group: ownerLike(file.group, found.group),
  };
  return compare({ host: host.name, subject: 'file', key: destination, declared, live, recorded });
}

/** The owner by name or by number, whichever the file states. */
function ownerLike(stated: string | undefined, found: readonly string[]): string | undefined {
  return stated && (found.includes(stated) ? stated : found[0]);
}
