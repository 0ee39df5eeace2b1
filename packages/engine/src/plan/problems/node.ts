import { isController, runsPods, valueAt, type ValueMap } from '@k0sway/config';
import { unitsAmong } from '../../artifacts/node-paths.js';
import { isJoinToken } from '../../declare/credentials.js';
import type { Declaration, Target } from '../../declare/declaration.js';
import { disables, textAt } from '../../declare/k0s-config.js';
import { isFresh } from '../../declare/roster.js';
import type { Problem } from '../../errors.js';
import { hasOutsideDatastore } from '../../observe/state.js';
import { type HostProblems, onHost } from './on-host.js';

/** What stands in the way of the hosts' `node` blocks and the backup schedule. */
export function nodeProblems(declaration: Declaration): Problem[] {
  const { cluster, config, targets } = declaration;
  const hasControllers = cluster.hosts.some(({ role }) => isController(role));
  const proxyIsOff =
    valueAt(config, 'spec', 'network', 'kubeProxy', 'disabled') === true ||
    cluster.hosts.some(({ flags }) => disables(flags, 'kube-proxy'));
  return targets
    .filter(({ aspects }) => aspects.has('files'))
    .flatMap((target) => {
      const inCluster = hasControllers ? clashes(target, config, proxyIsOff) : withoutControllers(target);
      return onHost(target, unmetNeeds(target, declaration), inCluster);
    });
}

function* unmetNeeds(target: Target, { cluster, config }: Declaration): HostProblems {
  const { host, facts, managed, whyNoSubnet } = target;
  if (whyNoSubnet)
    yield { code: 'no-subnet', message: whyNoSubnet, cure: 'State its node.simpleCni.subnet.' };
  if (host.bootstrap) {
    yield {
      code: 'unresolved-bootstrap',
      message: 'names a bootstrap config.',
      cure: 'Pass the cluster through `resolveBootstrapConfigs` first.',
    };
  }
  if (host.node?.firewall && !facts.node.firewall) {
    yield {
      code: 'no-firewall',
      message: 'has none of firewalld, ufw, nftables and iptables.',
      cure: 'Install one, or turn node.firewall off.',
    };
  }
  const units = [...unitsAmong(managed).keys()];
  if (units.length > 0 && facts.machine.init !== 'systemd') {
    yield {
      code: 'needs-systemd',
      message: `needs systemd for ${units.join(', ')}.`,
      cure: 'Turn that setting off for this host.',
    };
  }
  if (cluster.backups && isController(host.role) && hasOutsideDatastore(config)) {
    yield {
      code: 'outside-datastore',
      message: 'would take backups that leave out the outside datastore.',
      cure: 'Drop spec.backups, and use the datastore’s own tools.',
    };
  }
}

/** What k0s would bring as well. */
function* clashes(
  { host: { node } }: Target,
  config: ValueMap | undefined,
  proxyIsOff: boolean,
): HostProblems {
  if (node?.simpleCni && textAt(config, 'spec', 'network', 'provider') !== 'custom') {
    yield {
      code: 'two-networks',
      message: 'would have two CNIs.',
      cure: 'Set spec.network.provider to custom.',
    };
  }
  if (node?.proxy && !proxyIsOff) {
    yield {
      code: 'two-proxies',
      message: 'would run two kube-proxies.',
      cure: 'Set spec.network.kubeProxy.disabled.',
    };
  }
}

/** A worker whose control plane is not in the file. A k0s join token names the server and holds the CA. */
function* withoutControllers(target: Target): HostProblems {
  const { node, marks, role } = target.host;
  const byJoinToken = !node?.join || (node.join.auth !== 'cert' && isJoinToken(node.join.token));
  const joinsUnguided = isFresh(target) && !byJoinToken;
  if ((joinsUnguided || node?.proxy) && !node?.controlPlaneUrl) {
    yield {
      code: 'no-control-plane',
      message: 'has no control plane to talk to.',
      cure: 'Set node.controlPlaneUrl.',
    };
  }
  if (joinsUnguided && !target.facts.node.ca) {
    yield {
      code: 'no-ca',
      message: `has no CA at ${node?.caCert}, and none is ever fetched unverified.`,
      cure: 'Put it there, or set node.caCert.',
    };
  }
  const marked = Object.keys({ ...marks.labels, ...marks.annotations }).length > 0 || marks.taints.length > 0;
  if (marked && runsPods(role)) {
    yield {
      code: 'no-api',
      message: 'has labels, annotations or taints, which need a controller in the file.',
      cure: 'Use --labels and --taints in installFlags.',
    };
  }
}
