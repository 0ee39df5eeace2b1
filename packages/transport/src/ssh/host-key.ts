import { type K0swayError, messageOf } from '@k0sway/secrets';
import { transportError } from '../errors.js';
import type { Context } from './context.js';
import { fingerprintOf, isFingerprint, typeOf } from './known-hosts.js';
import type { Target } from './target.js';

interface Pin {
  fingerprint: string;
  /** Unknown when only the fingerprint is pinned. */
  type?: string;
}

export function pinOf({ connection, label }: Target): Pin | undefined {
  const text = connection.type === 'ssh' ? connection.hostKey?.trim() : undefined;
  if (text === undefined) return undefined;
  if (isFingerprint(text)) return { fingerprint: text };
  const [type, key] = text.split(/\s+/);
  if (key && typeOf(key) === type) return { fingerprint: fingerprintOf(key), type };
  throw transportError(
    'invalid-connection',
    `The hostKey of ${label} is neither a public key nor a SHA256 fingerprint`,
  );
}

const PROBLEMS = {
  'host-key-changed': 'has changed',
  'host-key-unknown': 'is not known, and StrictHostKeyChecking forbids recording it',
  'host-key-revoked': 'is revoked',
};

export function refuseHostKey(
  code: keyof typeof PROBLEMS,
  target: Target,
  fingerprint?: string,
): K0swayError {
  const pinned = code === 'host-key-changed' && pinOf(target) !== undefined;
  const problem = pinned ? 'is not the pinned one' : PROBLEMS[code];
  const evidence = fingerprint ? `: it presents ${fingerprint}` : '';
  return transportError(code, `The host key of ${target.label} ${problem}${evidence}`, {
    hint: pinned
      ? "If the host was reinstalled, check its key on its console and change the host's hostKey."
      : undefined,
    details: { address: target.label, fingerprint },
  });
}

/** A key that cannot be recorded is refused: it would be trusted anew on every run. */
export function recordOrRefuse({ label }: Target, write: () => void): void {
  try {
    write();
  } catch (cause) {
    throw transportError('host-key-unknown', `Cannot record the host key of ${label}: ${messageOf(cause)}`, {
      hint: 'Point SSH_KNOWN_HOSTS at a file that you can write.',
      cause,
    });
  }
}

/** Throws unless the key is trusted. An unknown one is recorded, where that is allowed. */
export function verifyHostKey(target: Target, key: string, context: Context): void {
  if (target.scan) return context.knownHosts(target.scan.file).add(target.hostKeyName, key, false);
  const fingerprint = fingerprintOf(key);
  const refuse = (code: keyof typeof PROBLEMS): never => {
    context.forgetKnownHosts();
    throw refuseHostKey(code, target, fingerprint);
  };
  if (context.knownKeys(target, '@revoked').includes(key)) refuse('host-key-revoked');
  const pin = pinOf(target);
  if (pin) return pin.fingerprint === fingerprint ? undefined : refuse('host-key-changed');

  const isKnownAs = (name: string): boolean =>
    context.knownHostsOf(target).some((file) => file.vouchesFor(name, key));
  if (isKnownAs(target.hostKeyName)) return;
  if (context.knownKeys(target).length > 0) refuse('host-key-changed');
  // As in OpenSSH, an entry without a port vouches for the same key on any port.
  if (isKnownAs(target.host.toLowerCase())) return;
  if (target.refuseUnknownKey) refuse('host-key-unknown');

  const [file] = target.userKnownHosts;
  if (!file) return;
  recordOrRefuse(target, () => context.knownHosts(file).add(target.hostKeyName, key, target.hashKnownHosts));
  context.emit({ type: 'host-key-recorded', address: target.label, fingerprint, file });
}
