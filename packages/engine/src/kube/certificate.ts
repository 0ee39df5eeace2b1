import { Sensitive, K0swayError } from '@k0sway/secrets';
import { KeyObject, randomUUID, webcrypto, X509Certificate } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { usageError } from '../errors.js';
import type { KubeApi } from './api.js';
import { type KubeObject, type Condition, conditionOf } from './objects.js';
import { PATHS } from './paths.js';
/** Kubernetes signs for no less. */
const SHORTEST_LIFETIME_MS = 600_000;
const SIGNING_PATIENCE_MS = 60_000;

export interface CertificateRequest {
  user: string;
  groups: readonly string[];
  lifetimeMs: number;
}

/** Who a certificate says that its holder is. */
export interface Credential {
  user: string;
  groups: string[];
  expiresAt: string;
}

interface SigningRequest extends KubeObject {
  status?: { certificate?: string; conditions?: Condition[] };
}

export function credentialOf(certificate: string | Buffer): Credential {
  const parsed = new X509Certificate(certificate);
  const { CN = '', O = [] } = parsed.toLegacyObject().subject as { CN?: string; O?: string | string[] };
  return { user: CN, groups: [O].flat(), expiresAt: new Date(parsed.validTo).toISOString() };
}

export function checkRequest({ user, groups, lifetimeMs }: CertificateRequest): void {
  if (!user.trim()) throw usageError('A kubeconfig of its own needs a user.', 'Name one with --user.');
  if (groups.some((group) => !group.trim())) throw usageError('The name of a group is empty.');
  if (!(lifetimeMs >= SHORTEST_LIFETIME_MS))
    throw usageError(
      'Kubernetes signs no certificate for less than 10 minutes.',
      'Pass --expires 10m, or more.',
    );
  if (groups.includes('system:masters')) {
    throw usageError(
      'Kubernetes signs no certificate for system:masters, whose rights cannot be withdrawn.',
      'Bind the role cluster-admin to a group of your own.',
    );
  }
}

/** The key is made here and never leaves this machine. The cluster sees only the request, which is then deleted. */
export async function issueCertificate(
  api: KubeApi,
  request: CertificateRequest,
  signal: AbortSignal,
): Promise<{ certificate: string; key: Sensitive }> {
  const { pem, key } = await newRequest(request);
  const name = `k0sway-${randomUUID()}`;
  const path = `${PATHS.signingRequests}/${name}`;
  const object = {
    apiVersion: 'certificates.k8s.io/v1',
    kind: 'CertificateSigningRequest',
    metadata: { name },
    spec: {
      request: Buffer.from(pem).toString('base64'),
      signerName: 'kubernetes.io/kube-apiserver-client',
      usages: ['digital signature', 'client auth'],
      expirationSeconds: Math.min(Math.ceil(request.lifetimeMs / 1000), 2 ** 31 - 1),
    },
  };
  await api.create(PATHS.signingRequests, object);
  try {
    const status = { conditions: [{ type: 'Approved', status: 'True', reason: 'IssuedByK0sway' }] };
    const stdin = JSON.stringify({ ...(await api.get<SigningRequest>(path)), status });
    await api.kubectl(['replace', '--raw', `${path}/approval`, '-f', '-'], { stdin, signal });
    return { certificate: await signed(api, path, signal), key };
  } finally {
    // Kubernetes clears away one that is left.
    await api.delete(path).catch(() => undefined);
  }
}

async function newRequest({ user, groups }: CertificateRequest): Promise<{ pem: string; key: Sensitive }> {
  await import('reflect-metadata');
  const { Name, Pkcs10CertificateRequestGenerator } = await import('@peculiar/x509');
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  // Given as plain text, a name that starts with # would be read as bytes.
  const name = new Name([
    ...groups.map((group) => ({ O: [{ utf8String: group }] })),
    { CN: [{ utf8String: user }] },
  ]);
  const request = await Pkcs10CertificateRequestGenerator.create({ name, keys, signingAlgorithm: algorithm });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return { pem: request.toString('pem'), key: new Sensitive(key.toString()) };
}

async function signed(api: KubeApi, path: string, signal: AbortSignal): Promise<string> {
  for (const deadline = Date.now() + SIGNING_PATIENCE_MS; ; await sleep(200, undefined, { signal })) {
    const request = await api.get<SigningRequest>(path);
    if (request?.status?.certificate) return Buffer.from(request.status.certificate, 'base64').toString();
    const failure = request && conditionOf(request, 'Failed');
    if (!failure && Date.now() < deadline) continue;
    throw new K0swayError(
      'not-signed',
      `The cluster did not sign the certificate. ${failure?.message ?? ''}`.trim(),
      {
        hint: 'kube-controller-manager signs it. `k0sway logs` on a controller shows whether that runs.',
      },
    );
  }
}
