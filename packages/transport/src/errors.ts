import { stripVTControlCharacters } from 'node:util';
import { type ErrorOptions, isK0swayError, K0swayError } from '@k0sway/secrets';
import type { TransportErrorCode } from './transport.js';

const HINTS: Record<TransportErrorCode, string> = {
  unreachable: 'Check the address and port, that sshd runs, and that no firewall is in the way.',
  'login-failed': "Check the user and the key or password, and the user's authorized_keys on the host.",
  'host-key-changed':
    'If the host was reinstalled, check the fingerprint on its console and accept it with `k0sway trust`.',
  'host-key-unknown': "Check the fingerprint on the host's console and accept it with `k0sway trust`.",
  'host-key-revoked': 'Give the host a new key. A revoked one is never accepted.',
  'no-privilege': 'Log in as root, allow the user sudo or doas without a password, or set sudoPassword.',
  'connection-lost': 'Check the host and the network, then run the command again.',
  'command-timeout': 'Check the load on the host. The command may still be running there.',
  'output-too-large': 'Pass a stream as `stdout`.',
  'invalid-command': 'Pass binary or large data as `stdin`, and name variables as the shell does.',
  'invalid-connection': "Correct the host's connection settings or your ssh_config.",
};

export function transportError(
  code: TransportErrorCode,
  message: string,
  options: ErrorOptions = {},
): K0swayError {
  const kind = code === 'invalid-connection' ? 'usage' : 'failed';
  return new K0swayError(code, message, { kind, ...options, hint: options.hint ?? HINTS[code] });
}

/** sshd hangs up before its greeting when too many logins are pending. Trying again is safe. */
export function earlyClose(label: string): K0swayError {
  return transportError('unreachable', `${label} closed the connection before the SSH handshake`, {
    hint: 'Check that sshd listens on this port, its MaxStartups, and whether the host bans your address.',
    details: { earlyClose: true },
  });
}

export function isEarlyClose(error: unknown): boolean {
  return isK0swayError(error) && error.details?.earlyClose === true;
}

export function connectionLost(label: string, cause: string): K0swayError {
  return transportError('connection-lost', `Lost the connection to ${label}: ${cause}`);
}

export function refusedCommand(label: string, cause: string): K0swayError {
  return transportError('login-failed', `${label} refused to run a command: ${cause}`, {
    hint: 'Check MaxSessions in its sshd_config.',
  });
}

export function noTerminal(label: string): K0swayError {
  return transportError('no-privilege', `sudo on ${label} requires a terminal, and sshd gives none`, {
    hint: 'Remove requiretty from sudoers, or allow a terminal in sshd_config and authorized_keys.',
  });
}

/** The end of what a host or a program printed, as one line that cannot drive a terminal. */
export function excerpt(text: string): string {
  return stripVTControlCharacters(text.slice(-600))
    .trim()
    .replace(/[\r\n]+/g, '; ')
    .replace(/[\p{Cc}\p{Cf}]/gu, ' ');
}
