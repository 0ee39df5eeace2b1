import { isDeepStrictEqual } from 'node:util';
import { holdsCredential, isCredentialName, REDACTED } from '@k0sway/secrets';
import { holdsSecret, leaves, plain } from './leaves.js';
import { fingerprint, recordedAt, type Snapshot } from './snapshot.js';

/** Which side has changed since the value was recorded. `unknown`: it never was. */
export type Moved = 'file' | 'host' | 'both' | 'unknown';

/** It holds no secret. `expected` or `actual` is null where that side has no such value. */
export interface Difference<Subject extends string = string> {
  host?: string;
  subject: Subject;
  /** Where in the subject: a path, a file name, an object. */
  key?: string;
  expected: unknown;
  actual: unknown;
  moved: Moved;
}

export interface Comparison<Subject extends string> {
  host?: string;
  subject: Subject;
  /** Names the value within its subject. It goes before each difference's path. */
  key?: string;
  declared: unknown;
  live: unknown;
  /** The `snapshot` of what was last applied. */
  recorded?: Snapshot;
  /** Pass over live values that were never declared, such as a server's defaults. */
  partial?: boolean;
  /** Hide both sides of every difference. */
  secret?: boolean;
  /** Accepts two spellings of one value. */
  equivalent?: (declared: unknown, live: unknown) => boolean;
}

/** One difference for each leaf at which the live value is not the declared one, sorted by path. */
export function compare<Subject extends string>(comparison: Comparison<Subject>): Difference<Subject>[] {
  const { host, subject, recorded, partial, equivalent } = comparison;
  const declared = leaves(comparison.declared);
  const live = leaves(comparison.live);
  const same = (a: unknown, b: unknown): boolean => isDeepStrictEqual(a, b) || (equivalent?.(a, b) ?? false);

  return [...new Set([...declared.keys(), ...live.keys()])].sort().flatMap((path) => {
    const [expected, actual] = [declared.get(path), live.get(path)];
    const past = recordedAt(recorded, path);
    if (partial && expected === undefined && past.digest === undefined) return [];
    if (same(plain(expected), plain(actual))) return [];

    const hidden =
      comparison.secret === true ||
      past.secret ||
      [expected, actual].some((value) => holdsSecret(value) || isCredential(path, value));
    const key = [comparison.key, path].filter(Boolean).join(' ');
    const moved = recorded ? whichMoved(past.digest, expected, actual) : 'unknown';
    return [
      {
        ...(host && { host }),
        subject,
        ...(key && { key }),
        expected: shown(expected, hidden),
        actual: shown(actual, hidden),
        moved,
      },
    ];
  });
}

/** By its name, or by what stands in it. A switch gives nothing away. */
function isCredential(path: string, value: unknown): boolean {
  if (value === undefined || typeof value === 'boolean') return false;
  const words = [value]
    .flat(Infinity)
    .map((word) => (typeof word === 'string' ? word : JSON.stringify(word)));
  return isCredentialName(path) || holdsCredential(words.join(' '));
}

function shown(value: unknown, hidden: boolean): unknown {
  if (value === undefined) return null;
  return hidden ? REDACTED : value;
}

function whichMoved(recorded: string | undefined, declared: unknown, live: unknown): Moved {
  const unmoved = (value: unknown): boolean =>
    recorded === (value === undefined ? undefined : fingerprint(value));
  if (unmoved(declared)) return 'host';
  return unmoved(live) ? 'file' : 'both';
}
