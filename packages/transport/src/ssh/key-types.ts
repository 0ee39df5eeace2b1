import { isK0swayError } from '@k0sway/secrets';
import type { Context } from './context.js';
import { pinOf } from './host-key.js';
import { typeOf } from './known-hosts.js';
import type { Target } from './target.js';

/** The signature algorithms of each type of host key, in order of preference. */
export const HOST_KEY_ALGORITHMS: Readonly<Record<string, readonly string[]>> = {
  'ssh-ed25519': ['ssh-ed25519'],
  'ecdsa-sha2-nistp256': ['ecdsa-sha2-nistp256'],
  'ecdsa-sha2-nistp384': ['ecdsa-sha2-nistp384'],
  'ecdsa-sha2-nistp521': ['ecdsa-sha2-nistp521'],
  'ssh-rsa': ['rsa-sha2-512', 'rsa-sha2-256'],
};

/** Asks first for the types that we hold a key of, so that a host with several does not seem changed. */
export async function withKnownKeyType<T>(
  target: Target,
  context: Context,
  logIn: (algorithms: string[]) => Promise<T>,
): Promise<T> {
  if (target.scan) return logIn([...target.scan.algorithms]);
  const pin = pinOf(target);
  if (pin) return withEachKeyType(target, (algorithms) => logIn(algorithms ?? favouring([pin.type])));

  const glanced = context.knownHostsOf(target).flatMap((file) => file.keysAtAGlance(target.hostKeyName));
  const guess = favouring(glanced.map(typeOf));
  try {
    return await logIn(guess);
  } catch (error) {
    if (!isWrongKey(error, target)) throw error;
    const known = favouring(context.knownKeys(target).map(typeOf));
    if (known.join() === guess.join()) throw error;
    return logIn(known);
  }
}

/** A pinned fingerprint does not say which of the host's keys it is of, so a mismatch tries the other types. */
export async function withEachKeyType<T>(
  target: Target,
  logIn: (algorithms?: string[]) => Promise<T>,
): Promise<T> {
  const pin = pinOf(target);
  try {
    return await logIn();
  } catch (mismatch) {
    if (!pin || pin.type || !isWrongKey(mismatch, target)) throw mismatch;
    for (const algorithms of Object.values(HOST_KEY_ALGORITHMS).slice(1)) {
      try {
        return await logIn([...algorithms]);
      } catch (error) {
        if (!isWrongKey(error, target)) throw error;
      }
    }
    throw mismatch;
  }
}

function favouring(types: readonly (string | undefined)[]): string[] {
  return Object.entries(HOST_KEY_ALGORITHMS)
    .toSorted(([a], [b]) => Number(types.includes(b)) - Number(types.includes(a)))
    .flatMap(([, algorithms]) => algorithms);
}

function isWrongKey(error: unknown, { label }: Target): boolean {
  return (
    isK0swayError(error) &&
    (error.details?.noSuchHostKey === true ||
      (error.code === 'host-key-changed' && error.details?.address === label))
  );
}
