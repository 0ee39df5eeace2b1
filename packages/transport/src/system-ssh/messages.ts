import {
  connectionLost,
  earlyClose,
  excerpt,
  noTerminal,
  refusedCommand,
  transportError,
} from '../errors.js';
import type { Context } from '../ssh/context.js';
import { cannotRecord, pinOf, refuseHostKey } from '../ssh/host-key.js';
import { fingerprintOf, KnownHostsFile } from '../ssh/known-hosts.js';
import type { Target } from '../ssh/target.js';

/** Turns what ssh printed before it gave up on a login into an error. */
export function loginFailure(target: Target, text: string, proxySaid: string): Error {
  const { label, user } = target;
  const { keyPath } = target.connection;
  const fingerprint = /SHA256:[A-Za-z0-9+/]{43}/.exec(text)?.[0];
  const said = excerpt(text.replace(/^Warning: Permanently added.*$/m, ''));
  if (/REVOKED HOST KEY|revoked by file/.test(text))
    return refuseHostKey('host-key-revoked', target, fingerprint);
  if (text.includes('Host key verification failed')) {
    const changed = pinOf(target) !== undefined || /HAS CHANGED|has changed/.test(text);
    return refuseHostKey(changed ? 'host-key-changed' : 'host-key-unknown', target, fingerprint);
  }
  if (/Permission denied \(|Too many authentication failures/.test(text)) {
    return transportError(
      'login-failed',
      `${label} refused the login of ${user}${keyPath ? ` with ${keyPath}` : ''}: ${said}`,
    );
  }
  if (text.includes('channel 0: open failed')) return refusedCommand(label, said);
  const hungUp = /^(kex_exchange_identification: |Connection (closed|reset) by .* port \d)/.test(said);
  if (hungUp && proxySaid.trim())
    return transportError(
      'unreachable',
      `Cannot reach ${label} through its proxy or bastion: ${excerpt(proxySaid)}`,
    );
  if (hungUp) return earlyClose(label);
  return transportError('unreachable', `Cannot reach ${label}: ${said || 'ssh gave no reason'}`, {
    details: { noSuchHostKey: text.includes('no matching host key type') },
  });
}

/** After ssh exited with 255. Once the loader has answered, the text is the script's and not ssh's. */
export function commandFailure(target: Target, text: string, proxySaid: string, loggedIn: boolean): Error {
  if (text.includes('PTY allocation request failed')) return noTerminal(target.label);
  if (loggedIn || text.trim() === '') return connectionLost(target.label, 'ssh ended');
  return loginFailure(target, text, proxySaid);
}

export function reportRecordedKey(target: Target, text: string, context: Context): void {
  const [file] = target.userKnownHosts;
  if (file && text.includes('Failed to add the host'))
    throw cannotRecord(target, `${file} cannot be written`);
  if (!file || !text.includes('Permanently added')) return;
  const [key] = new KnownHostsFile(file).keys(target.hostKeyName);
  if (key)
    context.emit({ type: 'host-key-recorded', address: target.label, fingerprint: fingerprintOf(key), file });
}
