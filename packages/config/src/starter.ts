import { isIPv6 } from 'node:net';
import { K0swayError } from '@k0sway/secrets';
import { Document } from 'yaml';
import { K0S_API_VERSION } from './k0s/defaults.js';
import { API_VERSION, DEFAULT_CLUSTER_NAME } from './schema/cluster.js';
import { type SshFields, sshSchema } from './schema/connection.js';

export interface StarterOptions {
  /** Each is `[user@]address[:port]`. Blank lines and `#` comments are skipped. */
  addresses?: readonly string[];
  /** How many of the first addresses are controllers. */
  controllerCount?: number;
  user?: string;
  keyPath?: string;
  name?: string;
  withK0sConfig?: boolean;
}

const K0S_SPEC = {
  api: { port: 6443, k0sApiPort: 9443 },
  network: { provider: 'kuberouter', podCIDR: '10.244.0.0/16', serviceCIDR: '10.96.0.0/12' },
  storage: { type: 'etcd' },
  telemetry: { enabled: false },
};

const BALANCING_PATH = ['spec', 'k0s', 'config', 'spec', 'network', 'nodeLocalLoadBalancing'];
const BALANCING_COMMENT = ` Connects each node to every controller, which logs, exec and webhooks need.
 With a load balancer of your own, set api.externalAddress instead.`;

/** The text of a new cluster file. */
export function starterFile(options: StarterOptions = {}): string {
  const { addresses = [], controllerCount = 1, name = DEFAULT_CLUSTER_NAME, withK0sConfig } = options;
  if (!Number.isInteger(controllerCount) || controllerCount < 1) {
    throw new K0swayError('invalid-argument', 'A cluster needs at least one controller', { kind: 'usage' });
  }
  const given = addresses.map((line) => line.replace(/#.*/s, '').trim()).filter(Boolean);
  // RFC 5737 keeps this range for documentation, so an unedited file reaches nobody.
  const examples = Array.from(
    { length: Math.min(controllerCount, 9) + 1 },
    (_, index) => `192.0.2.${index + 1}`,
  );
  const hosts = (given.length > 0 ? given : examples).map((address, index) => ({
    role: index < controllerCount ? 'controller' : 'worker',
    ssh: loginOf(address, options),
  }));
  const needsBalancing = Math.min(controllerCount, hosts.length) > 1;
  const config = {
    apiVersion: K0S_API_VERSION,
    kind: 'ClusterConfig',
    metadata: { name: 'k0s' },
    spec: withK0sConfig ? K0S_SPEC : {},
  };
  const spec = { hosts, k0s: withK0sConfig || needsBalancing ? { config } : undefined };
  const file = new Document(
    { apiVersion: API_VERSION, kind: 'Cluster', metadata: { name }, spec },
    { compat: 'yaml-1.1' },
  );
  if (needsBalancing) {
    const balancing = file.createNode({ enabled: true });
    balancing.commentBefore = BALANCING_COMMENT;
    file.setIn(BALANCING_PATH, balancing);
  }
  return file.toString({ lineWidth: 0 }).replaceAll('$', () => '$$');
}

function loginOf(target: string, { user = 'root', keyPath }: StarterOptions): SshFields {
  const at = target.lastIndexOf('@');
  const login = { user: at < 0 ? user : target.slice(0, at), keyPath };
  const { data } = sshSchema.safeParse({ ...splitPort(target.slice(at + 1)), ...login });
  if (data) return data;
  throw new K0swayError('invalid-argument', `${JSON.stringify(target)} is not [user@]address[:port]`, {
    kind: 'usage',
  });
}

/** An IPv6 address needs its brackets only before a port. */
function splitPort(endpoint: string): { address: string | undefined; port: number } {
  if (isIPv6(endpoint)) return { address: endpoint, port: 22 };
  const [, bracketed, plain, port = 22] = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(endpoint) ?? [];
  return { address: bracketed ?? plain, port: Number(port) };
}
