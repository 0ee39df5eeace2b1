import { K0swayError } from './error.js';
import { readIfPresent, updatePrivateFile } from './files.js';

/** What a command writes, and how to know an earlier one of its kind. */
export interface OutputKind {
  /** Such as `a saved plan`. */
  name: string;
  matches: (text: string) => boolean;
  hint?: string;
}

/** Refuses a place, a file or a key of a vault, that holds anything but an earlier output of the same kind. */
export function requireReplaceable(place: string, current: string | undefined, kind: OutputKind): void {
  if (!current?.trim() || kind.matches(current)) return;
  throw new K0swayError(
    'would-overwrite',
    `${place} holds something else than ${kind.name}, and was left as it is.`,
    {
      kind: 'refused',
      hint: kind.hint ?? 'Choose another name, or remove it first.',
    },
  );
}

/** The check of `saveOutput`, for a command that must refuse before it does its work. */
export async function checkOutput(path: string, kind: OutputKind): Promise<void> {
  requireReplaceable(path, (await readIfPresent(path))?.toString(), kind);
}

/** Writes a file that the user has named, with mode 0600, so that a mistyped name loses nothing. */
export function saveOutput(
  path: string,
  content: string,
  kind: OutputKind,
  signal?: AbortSignal,
): Promise<void> {
  const replace = (current: Buffer | undefined): string => {
    requireReplaceable(path, current?.toString(), kind);
    return content;
  };
  return updatePrivateFile(path, replace, signal);
}
