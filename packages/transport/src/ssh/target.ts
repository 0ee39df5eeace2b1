import { userInfo } from 'node:os';
import type { OpenSshConnection, SshConnection } from '../connection.js';
import { transportError } from '../errors.js';
import { expandHome } from '../support/files.js';
import type { Context } from './context.js';
import { pathWord, Settings } from './settings.js';

/** PAM, and an agent that asks for confirmation, take longer than a handshake. */
export const AUTHENTICATION_SECONDS = 60;

export type RemoteConnection = SshConnection | OpenSshConnection;

/** A connection with ssh_config and the defaults applied. */
export interface Target {
  connection: RemoteConnection;
  settings: Settings;
  label: string;
  host: string;
  port: number;
  user: string;
  identityFiles: string[];
  agentSocket: string | undefined;
  /** The host's name in known_hosts. */
  hostKeyName: string;
  userKnownHosts: string[];
  globalKnownHosts: string[];
  hashKnownHosts: boolean;
  refuseUnknownKey: boolean;
  proxyCommand: string | undefined;
  connectTimeoutSeconds: number;
  keepaliveSeconds: number;
  keepaliveCount: number;
  /** Only record the host key of these algorithms in this file, and do not log in. */
  scan?: { algorithms: readonly string[]; file: string };
}

export function labelOf(address: string, port = 22): string {
  if (port === 22) return address;
  const isBareIpv6 = address.includes(':') && !address.startsWith('[');
  return isBareIpv6 ? `[${address}]:${port}` : `${address}:${port}`;
}

export function aliasOf({ address }: RemoteConnection): string {
  return checked('address', address.replace(/^\[(.*)\]$/, '$1'));
}

/** Both can end up in a ProxyCommand, which a shell reads. */
function checked(what: 'address' | 'user', text: string): string {
  if (/^(?!-)[^\s\p{Cc}'"`$;&|<>(){}*?!,#]+$/u.test(text) && !text.endsWith('\\')) return text;
  throw transportError('invalid-connection', `${JSON.stringify(text)} is not a valid SSH ${what}`);
}

/** What the connection itself says, which beats every ssh_config file. */
export function ownSettings({ user, port, keyPath, options }: RemoteConnection, { env }: Context): Settings {
  const settings = new Settings();
  if (user !== undefined) settings.add('user', checked('user', user));
  if (port !== undefined) settings.add('port', String(port));
  if (keyPath !== undefined) settings.add('identityfile', pathWord(keyPath));
  for (const [key, value] of Object.entries(options)) settings.add(key, value);
  if (env.SSH_KNOWN_HOSTS) settings.add('userknownhostsfile', pathWord(env.SSH_KNOWN_HOSTS));
  const bad = settings.entries.find(([key, value]) => !/^[a-z\d]+$/.test(key) || /[\0\r\n]/.test(value));
  if (bad)
    throw transportError('invalid-connection', `The SSH option ${JSON.stringify(bad[0])} is not valid`);
  return settings;
}

export function resolveTarget(
  connection: RemoteConnection,
  settings: Settings,
  { env, home }: Context,
): Target {
  const alias = aliasOf(connection);
  const host = checked(
    'address',
    settings.word('hostname')?.replace(/%[h%]/g, (token) => (token === '%h' ? alias : '%')) ?? alias,
  );
  const port = settings.wholeNumber('port', 65_535) || 22;
  const user = checked('user', settings.word('user') ?? 'root');
  const tokens: Record<string, string> = { '%': '%', d: home, h: host, n: alias, p: String(port), r: user };
  const fill = (text: string): string =>
    text.replace(/%(.)/g, (token, letter: string) =>
      letter === 'u' ? userInfo().username : (tokens[letter] ?? token),
    );
  const fillVariables = (text: string): string =>
    text.replace(/\$\{(\w+)\}/g, (written, name: string) => env[name] ?? written);
  const paths = (words: string[]): string[] =>
    words.filter((word) => word !== 'none').map((word) => fillVariables(fill(expandHome(word, '%d'))));

  // IdentityAgent is a path or `$VARIABLE`, and SSH_AUTH_SOCK may go without its `$`.
  const agent = settings.word('identityagent') ?? 'SSH_AUTH_SOCK';
  const agentVariable = agent === 'SSH_AUTH_SOCK' ? agent : /^\$(\w+)$/.exec(agent)?.[1];
  const [proxyKind, proxy = 'none'] = settings.first('proxycommand', 'proxyjump') ?? [];
  return {
    connection,
    settings,
    label: labelOf(alias, port),
    host,
    port,
    user,
    identityFiles: paths(settings.all('identityfile')),
    agentSocket: agentVariable ? env[agentVariable] : paths([agent])[0],
    hostKeyName: (settings.word('hostkeyalias') ?? (port === 22 ? host : `[${host}]:${port}`)).toLowerCase(),
    userKnownHosts: paths(
      settings.words('userknownhostsfile') ?? ['~/.ssh/known_hosts', '~/.ssh/known_hosts2'],
    ),
    globalKnownHosts: paths(
      settings.words('globalknownhostsfile') ?? ['/etc/ssh/ssh_known_hosts', '/etc/ssh/ssh_known_hosts2'],
    ),
    hashKnownHosts: settings.flag('hashknownhosts') ?? false,
    refuseUnknownKey: !/^(accept-new|no|off|false)$/i.test(
      settings.word('stricthostkeychecking') ?? 'accept-new',
    ),
    proxyCommand: proxyKind === 'proxycommand' && proxy !== 'none' ? fill(proxy) : undefined,
    connectTimeoutSeconds: settings.seconds('connecttimeout') || 10,
    keepaliveSeconds: settings.seconds('serveraliveinterval') || 15,
    keepaliveCount: settings.wholeNumber('serveralivecountmax', 1e6) || 3,
  };
}
