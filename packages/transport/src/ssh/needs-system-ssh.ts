import { allowedAlgorithms, isAlgorithmKey } from './algorithms.js';
import type { Context } from './context.js';
import type { Identities } from './identities.js';
import { typeOf } from './known-hosts.js';
import type { Target } from './target.js';

const keys = (list: string): Set<string> => new Set(list.toLowerCase().split(/\s+/));

const HONOURED = keys(`HostName Port User IdentityFile IdentitiesOnly IdentityAgent ProxyJump ProxyCommand
  UserKnownHostsFile GlobalKnownHostsFile StrictHostKeyChecking HostKeyAlias HashKnownHosts ConnectTimeout
  ServerAliveInterval ServerAliveCountMax`);

/** These serve interactive sessions, or change nothing about who we reach and as whom. */
const IRRELEVANT =
  keys(`AddKeysToAgent BatchMode CheckHostIP Compression ControlMaster ControlPersist EscapeChar
  ForwardAgent ForwardX11 ForwardX11Trusted GSSAPIAuthentication GSSAPIDelegateCredentials IgnoreUnknown
  LocalForward RemoteForward DynamicForward ExitOnForwardFailure LogLevel Protocol RemoteCommand RequestTTY
  SendEnv TCPKeepAlive UpdateHostKeys VisualHostKey XAuthLocation`);

const PLAIN_KEY = /^(ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp\d+)$/;

export function isPlainKey(key: string): boolean {
  return PLAIN_KEY.test(typeOf(key));
}

/** Names what the target needs and ssh2 lacks, if anything. */
export function needsSystemSsh(
  target: Target,
  { named, defaults, inAgent }: Identities,
  context: Context,
): string | undefined {
  const { connection, settings } = target;
  for (const [key, value] of settings.entries) {
    if (key === 'match') return `Match ${value}`;
    const understood = isAlgorithmKey(key)
      ? allowedAlgorithms(key, settings).length > 0
      : HONOURED.has(key) || IRRELEVANT.has(key);
    if (!understood) return `the option ${key}`;
    if (/%[^%dhnpru]/.test(value.replaceAll('%%', '')) && HONOURED.has(key)) return `a token in ${key}`;
  }
  if (context.knownKeys(target, '@cert-authority').length > 0) return 'a host certificate authority';

  const files = [...named, ...defaults];
  if (files.some(({ hasCertificate }) => hasCertificate)) return 'a user certificate';
  if (files.some(({ publicKey }) => publicKey && !isPlainKey(publicKey)))
    return 'a certificate or security key';
  if (files.some(({ privateText }) => /BEGIN (ENCRYPTED )?PRIVATE KEY/.test(privateText?.reveal() ?? ''))) {
    return 'a PKCS #8 key';
  }
  const reliesOnAgent =
    !named.some(({ privateText }) => privateText) && !('password' in connection && connection.password);
  return reliesOnAgent && !inAgent.every(isPlainKey)
    ? 'a certificate or security key in the agent'
    : undefined;
}
