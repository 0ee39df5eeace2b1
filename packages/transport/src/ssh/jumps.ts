import { transportError } from '../errors.js';
import { wordsOf } from './settings.js';
import type { RemoteConnection, Target } from './target.js';

/** The last hop before the target: its bastion, or the end of its ProxyJump list. */
export function hopBefore({ connection, settings }: Target): RemoteConnection | undefined {
  if (connection.type === 'ssh' && connection.bastion) return connection.bastion;
  const [kind, value = ''] = settings.first('proxycommand', 'proxyjump') ?? [];
  const [list = 'none'] = wordsOf(value);
  if (kind !== 'proxyjump' || list === 'none') return undefined;

  const earlier = list.split(',');
  const hop = earlier.pop() ?? '';
  const [, user, address, port] = /^(?:ssh:\/\/)?(?:(.+)@)?(\[.+\]|[^:]+)(?::(\d+))?$/.exec(hop) ?? [];
  if (!address) throw transportError('invalid-connection', `ProxyJump ${hop} is not [user@]host[:port]`);
  const login = {
    address,
    user,
    port: port === undefined ? undefined : Number(port),
    options: Object.fromEntries(earlier.length > 0 ? [['ProxyJump', earlier.join(',')]] : []),
  };
  return connection.type === 'ssh'
    ? { type: 'ssh', ...login }
    : { type: 'openssh', ...login, configPath: connection.configPath, multiplex: true };
}
