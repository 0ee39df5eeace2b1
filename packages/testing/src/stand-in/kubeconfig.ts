import { gunzipSync, gzipSync } from 'node:zlib';
import { parse, stringify } from 'yaml';
import { fromBase64, toBase64 } from './base64.js';
import { readText } from './files.js';
import type { Endpoint } from './http.js';

type Fields = Record<string, string | undefined>;

interface Kubeconfig {
  clusters?: { cluster: Fields }[];
  users?: { name: string; user: Fields }[];
}

export function renderKubeconfig(
  { server, ca, cert, key, token }: Endpoint,
  { cluster = 'local', context = 'Default', user = 'user', pairPath }: Fields = {},
): string {
  const credentials = {
    'client-certificate-data': cert && toBase64(cert),
    'client-key-data': key && toBase64(key),
    'client-certificate': pairPath,
    'client-key': pairPath,
    token,
  };
  const document = {
    apiVersion: 'v1',
    clusters: [{ cluster: { 'certificate-authority-data': ca && toBase64(ca), server }, name: cluster }],
    contexts: [{ context: { cluster, user }, name: context }],
    'current-context': context,
    kind: 'Config',
    users: [{ name: user, user: credentials }],
  };
  return stringify(document, { indentSeq: false, lineWidth: 0 });
}

/** Reads the first cluster and the first user. */
export function parseKubeconfig(text: string): Endpoint & { user?: string } {
  const { clusters, users } = (parse(text) ?? {}) as Kubeconfig;
  const fields = { ...clusters?.[0]?.cluster, ...users?.[0]?.user };
  const pem = (name: string): string | undefined => {
    const [path, data] = [fields[name], fields[`${name}-data`]];
    return data ? fromBase64(data) : path && readText(path);
  };
  return {
    server: fields['server'] ?? '',
    ca: pem('certificate-authority'),
    cert: pem('client-certificate'),
    key: pem('client-key'),
    token: fields['token'],
    user: users?.[0]?.name,
  };
}

export function adminEndpoint(dataDir: string): Endpoint {
  return parseKubeconfig(readText(`${dataDir}/pki/admin.conf`));
}

type JoinUser = 'kubelet-bootstrap' | 'controller-bootstrap';

export function encodeToken(endpoint: Endpoint, user: JoinUser): string {
  return gzipSync(renderKubeconfig(endpoint, { cluster: 'k0s', context: 'k0s', user })).toString('base64');
}

export function decodeToken(token: string, expected: JoinUser): Endpoint {
  let text: string;
  try {
    text = gunzipSync(Buffer.from(token, 'base64')).toString();
  } catch {
    throw new Error('failed to decode token');
  }
  const { user, ...endpoint } = parseKubeconfig(text);
  if (user !== expected) throw new Error(`wrong token type ${user}, expected type: ${expected}`);
  return { ...endpoint, timeoutMs: 10_000 };
}
