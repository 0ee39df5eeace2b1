import { existsSync } from 'node:fs';
import { isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import { parse } from 'yaml';
import { readText } from './files.js';
import { httpsUrl } from './http.js';
import { messageOf } from './output.js';

export const DEFAULT_CONFIG_PATH = '/etc/k0s/k0s.yaml';

export interface HelmChart {
  name: string;
  chartname: string;
  version?: string;
  values?: string;
  namespace: string;
  timeout?: string;
  order?: number;
  forceUpgrade?: boolean;
}

/** The parts of k0s's ClusterConfig that the stand-in acts on. */
export interface ClusterSpec {
  api?: { address?: string; externalAddress?: string; port?: number; k0sApiPort?: number; sans?: string[] };
  storage?: {
    type?: string;
    kine?: { dataSource?: string };
    etcd?: { peerAddress?: string; extraArgs?: Record<string, string> };
  };
  network?: { provider?: string; podCIDR?: string; serviceCIDR?: string };
  extensions?: { helm?: { charts?: HelmChart[] } | null };
  workerProfiles?: { name: string }[];
  installConfig?: unknown;
}

const TOP_FIELDS = ['apiVersion', 'kind', 'metadata', 'spec', 'status'];
const SPEC_FIELDS =
  `api controllerManager scheduler storage network workerProfiles telemetry installConfig images
  extensions konnectivity featureGates podSecurityPolicy`.split(/\s+/);

/** Like k0s, this lets unknown fields pass inside `api`, `network` and `storage`. */
export function parseConfig(text: string): ClusterSpec {
  try {
    const document = (parse(text) ?? {}) as { spec?: ClusterSpec | null };
    rejectUnknown(document, TOP_FIELDS);
    rejectUnknown(document.spec ?? {}, SPEC_FIELDS);
    return document.spec ?? {};
  } catch (error) {
    throw new Error(`failed to parse configuration: ${messageOf(error)}`, { cause: error });
  }
}

function validateConfig(spec: ClusterSpec): ClusterSpec {
  const { provider = 'kuberouter', podCIDR, serviceCIDR } = spec.network ?? {};
  const problems = [
    !['kuberouter', 'calico', 'custom'].includes(provider) &&
      `network: provider: Unsupported value: "${provider}"`,
    !isCidr(podCIDR) && `network: podCIDR: Invalid value: "${podCIDR}": invalid CIDR address`,
    !isCidr(serviceCIDR) && `network: serviceCIDR: Invalid value: "${serviceCIDR}": invalid CIDR address`,
    spec.api?.address &&
      !isIP(spec.api.address) &&
      `api: address: Invalid value: "${spec.api.address}": invalid IP address`,
    !['etcd', 'kine'].includes(spec.storage?.type ?? 'etcd') &&
      `storage: type: Unsupported value: "${spec.storage?.type}"`,
  ].filter(Boolean);
  if (problems.length > 0) throw new Error(problems.map((problem) => `spec: ${problem}`).join('\n'));
  return spec;
}

/** Only the default file may be absent. */
export function loadConfig(path = DEFAULT_CONFIG_PATH): ClusterSpec {
  if (path === DEFAULT_CONFIG_PATH && !existsSync(path)) return {};
  return validateConfig(parseConfig(readText(path)));
}

export function ownAddress(): string {
  const addresses = Object.values(networkInterfaces()).flatMap((entries) => entries ?? []);
  return addresses.find(({ family, internal }) => family === 'IPv4' && !internal)?.address ?? '127.0.0.1';
}

export interface Addresses {
  address: string;
  peerAddress: string;
  apiPort: number;
  joinPort: number;
  apiUrl: string;
  joinUrl: string;
  peerUrl: string;
}

export function addressesOf({ api, storage }: ClusterSpec): Addresses {
  const address = api?.address ?? ownAddress();
  const peerAddress = storage?.etcd?.peerAddress ?? ownAddress();
  const [apiPort, joinPort] = [api?.port ?? 6443, api?.k0sApiPort ?? 9443];
  return {
    address,
    peerAddress,
    apiPort,
    joinPort,
    apiUrl: httpsUrl(api?.externalAddress ?? address, apiPort),
    joinUrl: httpsUrl(api?.externalAddress ?? address, joinPort),
    peerUrl: httpsUrl(peerAddress, 2380),
  };
}

function rejectUnknown(map: object, known: readonly string[]): void {
  const unknown = Object.keys(map).find(
    (key) => !known.some((name) => name.toLowerCase() === key.toLowerCase()),
  );
  if (unknown)
    throw new Error(`error unmarshaling JSON: while decoding JSON: json: unknown field "${unknown}"`);
}

function isCidr(text: string | undefined): boolean {
  return text === undefined || isIP(/^(.*)\/\d{1,3}$/.exec(text)?.[1] ?? '') > 0;
}
