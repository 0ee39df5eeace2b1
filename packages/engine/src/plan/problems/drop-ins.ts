import { runsPods } from '@k0sway/config';
import { itemsOf } from '../../compare/difference.js';
import { compareFiles } from '../../compare/files.js';
import type { Target } from '../../declare/declaration.js';
import { changesVersion, isFresh } from '../../declare/roster.js';
import type { DropInFormat } from '../../observe/drop-ins.js';
import { fatesOfDropped } from '../dropped-files.js';
import { minorOf } from '../versions.js';
import type { HostProblems } from './on-host.js';

const FIRST_WITH_CONTAINERD_2 = 36;

/** containerd's drop-ins that the host's k0s would refuse, or pass over in silence. */
export function* dropInProblems(target: Target): HostProblems {
  const { host, binary } = target;
  const minor = minorOf(binary.version);
  if (!runsPods(host.role) || minor === undefined) return;
  const hasContainerd2 = minor >= FIRST_WITH_CONTAINERD_2;
  // What a host already runs with is not judged until its k0s changes.
  const judged =
    hasContainerd2 && (isFresh(target) || changesVersion(target))
      ? futureDropIns(target)
      : placedDropIns(target);
  const code = 'containerd-drop-in';
  for (const [path, format] of judged) {
    if (format === 'broken') {
      yield {
        code,
        message: `${path} is not valid TOML, and k0s does not start with it.`,
        cure: 'Correct it.',
      };
    } else if (format === 'old' && hasContainerd2) {
      const message = `${binary.version} refuses the version 2 format of ${path}.`;
      const cure =
        "List it under `files` in containerd's version 3 format. It is swapped as the host is upgraded.";
      yield { code, message, cure };
    } else if (format === 'new' && !hasContainerd2) {
      const message = `${binary.version} ignores the version 3 settings of ${path}.`;
      yield {
        code,
        message,
        cure: 'Keep the version 2 format until the run that brings this host to v1.36.',
      };
    }
  }
}

function placedDropIns(target: Target): Map<string, DropInFormat | undefined> {
  const placed = target.newDropIns.size > 0 ? itemsOf(compareFiles(target)) : [];
  return new Map([...target.newDropIns].filter(([path]) => placed.includes(path)));
}

function futureDropIns(target: Target): Map<string, DropInFormat | undefined> {
  const { present, original } = target.facts.dropIns;
  const { removed, restored } = fatesOfDropped(target);
  const formats = new Map<string, DropInFormat | undefined>(Object.entries(present));
  for (const path of removed) formats.delete(path);
  for (const path of restored) formats.set(path, original[path]);
  return new Map([...formats, ...placedDropIns(target)]);
}
