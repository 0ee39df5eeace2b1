import {
  connectionLost,
  earlyClose,
  excerpt,
  noTerminal,
  refusedCommand,
  transportError,
} from '../errors.js';
import { LOGGED_IN } from '../shell/request.js';
import type { Context } from '../ssh/context.js';
import { pinOf, refuseHostKey } from '../ssh/host-key.js';
import { fingerprintOf, KnownHostsFile } from '../ssh/known-hosts.js';
import type { Target } from '../ssh/target.js';
import type { SshProgram } from './client.js';

/** The other end went away before the handshake: while ssh was reading its banner, or writing its own. */
const HUNG_UP =
  /^(kex_exchange_identification: |Connection (closed|reset) by .* port \d|banner exchange: .*Broken pipe)/;

/** Turns what ssh printed before it gave up on a login into an error. */
export function loginFailure(target: Target, ssh: SshProgram): Error {
  const [text, proxySaid] = [ssh.said(), ssh.proxySaid()];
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
  const hungUp = HUNG_UP.test(said);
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
export function commandFailure(target: Target, ssh: SshProgram, answered: boolean): Error {
  const text = ssh.said();
  if (text.includes('PTY allocation request failed')) return noTerminal(target.label);
  if (answered || text.includes(LOGGED_IN) || text.trim() === '')
    return connectionLost(target.label, 'ssh ended');
  return loginFailure(target, ssh);
}

export function reportRecordedKey(target: Target, text: string, context: Context): void {
  const [file] = target.userKnownHosts;
  if (!file || !text.includes('Permanently added')) return;
  const [key] = new KnownHostsFile(file).keys(target.hostKeyName);
  if (key)
    context.emit({ type: 'host-key-recorded', address: target.label, fingerprint: fingerprintOf(key), file });
}
