import { holdsCredential, isCredentialName, isSensitive, REDACTED, Sensitive } from '@k0sway/secrets';
import type { Role, ValueMap } from '../cluster.js';
import { isValueMap, listAt, mapLeaves, valueAt, withValueAt } from '../value.js';
import { valueOf } from '../yaml/node.js';
import { parseYaml } from '../yaml/parse.js';
import { Report } from '../yaml/report.js';
import { writeYaml } from '../yaml/write.js';
import { K0S_API_VERSION } from './defaults.js';
import { usesInternalEtcd } from './datastore.js';

/** What is worked out for one host rather than written in the file. */
export interface Derived {
  apiAddress?: string;
  peerAddress?: string;
  sans: readonly string[];
  nodeIp?: string;
}

const SECRET_FIELDS = [
  'spec.storage.kine.dataSource',
  'spec.extensions.helm.charts.values',
  'spec.extensions.helm.repositories.password',
  'spec.network.controlPlaneLoadBalancing.keepalived.vrrpInstances.authPass',
];

/** One controller's k0s.yaml, as data. */
export function renderK0sConfig(base: ValueMap | undefined, role: Role, derived: Derived): ValueMap {
  let config: ValueMap = {
    apiVersion: K0S_API_VERSION,
    kind: 'ClusterConfig',
    ...mapLeaves(base ?? {}, (leaf) => leaf ?? undefined),
  };
  const fill = (path: string[], value: string | undefined): void => {
    if (value && !valueAt(config, ...path)) config = withValueAt(config, path, value);
  };
  fill(['metadata', 'name'], 'k0s');
  fill(['spec', 'api', 'address'], derived.apiAddress);
  // A single node has no peers, unless it names etcd outright.
  const hasPeers = role !== 'single' || valueAt(config, 'spec', 'storage', 'type') === 'etcd';
  if (derived.peerAddress && hasPeers && usesInternalEtcd(config, role)) {
    config = withValueAt(config, ['spec', 'storage', 'etcd', 'peerAddress'], derived.peerAddress);
  }
  const sans = new Set([...listAt(config, 'spec', 'api', 'sans'), ...derived.sans]);
  return sans.size === 0 ? config : withValueAt(config, ['spec', 'api', 'sans'], [...sans].sort());
}

/** The same bytes for the same data, whatever its key order. */
export function k0sConfigText(config: ValueMap): Sensitive {
  return new Sensitive(writeYaml(config));
}

export function redactedConfigText(config: ValueMap): string {
  return writeYaml(mapLeaves(wrapKnownSecrets(config), (leaf) => (isSensitive(leaf) ? REDACTED : leaf)));
}

/** Reads a host's k0s.yaml as k0s does: the first document, and no variables. */
export function parseK0sConfig(text: string): ValueMap {
  const report = new Report();
  const [document] = parseYaml(text, { file: 'k0s.yaml', report });
  const config = document ? valueOf(document) : {};
  if (document && !isValueMap(config)) report.error(document, 'the document must be a map');
  if (report.failed || !isValueMap(config)) throw report.toError();
  return wrapKnownSecrets(config);
}

/** Wraps k0s's secret fields, charts' values, and any text that is named like a credential or holds one. */
export function wrapKnownSecrets(config: ValueMap): ValueMap {
  return mapLeaves(config, (leaf, path) => {
    if (typeof leaf === 'object' || leaf === '') return leaf;
    const text = String(leaf);
    const isCredential =
      typeof leaf === 'string' &&
      !/^(true|false)$/.test(text) &&
      (isCredentialName(path) || holdsCredential(text));
    return SECRET_FIELDS.includes(path) || isCredential ? new Sensitive(text) : leaf;
  });
}
