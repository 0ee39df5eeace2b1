import type { Sensitive } from '@k0sway/secrets';
import type { Digests } from './cluster.js';

export type Firewall = 'firewalld' | 'iptables' | 'nftables' | 'ufw';

/** A program from its makers' release, from a URL with `%v` and `%p` tokens, or from a local file. */
export interface Program {
  version?: string;
  url?: string;
  path?: string;
  sha256: Digests;
}

/** Paths are on the host. */
export type Credentials =
  { auth: 'bootstrap' | 'token'; token: Sensitive } | { auth: 'cert'; cert: string; key: string };

export interface Taint {
  key: string;
  value?: string;
  effect: 'NoSchedule' | 'PreferNoSchedule' | 'NoExecute';
}

/** What the Node object is to carry. */
export interface NodeMarks {
  labels: Readonly<Record<string, string>>;
  annotations: Readonly<Record<string, string>>;
  taints: readonly Taint[];
}

/** The `node` blocks of the cluster, the pool and the host, merged. */
export interface NodePreparation {
  manageKubelet: boolean;
  kernelModules: readonly string[];
  sysctls: Readonly<Record<string, string>>;
  firewall?: Firewall | 'detect';
  crictl?: Program;
  simpleCni?: { plugins?: Program; subnet?: string };
  controlPlaneUrl?: string;
  /** The path of the cluster's CA on the host. */
  caCert: string;
  /** Absent: the host joins with a token of the run's own. */
  join?: Credentials;
  /** Absent: kube-proxy runs in the cluster. */
  proxy?: Credentials & { program: Program };
}

export const DISCOVERY_LABEL = 'k0sway.io/discovery-tag';
