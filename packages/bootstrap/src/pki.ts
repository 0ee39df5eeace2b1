import { createPrivateKey, generateKeyPair, randomBytes, webcrypto } from 'node:crypto';
import { posix } from 'node:path';
import { promisify } from 'node:util';
import { Sensitive } from '@k0sway/secrets';
import { badInput } from './errors.js';
import { type NodeFile, PRIVATE, PUBLIC, textFile } from './node/files.js';
import type { Data, DataLookup } from './resources/data.js';
import { DAY_MS } from './time.js';

const CLOCK_SKEW_MS = 300_000;
const RSA = { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256' };

/** By the suffix of each one's Secret. Service accounts have a public key in place of a certificate. */
const AUTHORITIES = {
  ca: { file: 'ca', subject: 'kubernetes-ca' },
  proxy: { file: 'front-proxy-ca', subject: 'kubernetes-front-proxy-ca' },
  etcd: { file: 'etcd/ca', subject: 'etcd-ca' },
  sa: { file: 'sa', subject: undefined },
};

export type Purpose = keyof typeof AUTHORITIES;
export const PURPOSES = Object.keys(AUTHORITIES) as Purpose[];

/** PEM text. */
export interface KeyPair {
  certificate: string;
  key: Sensitive;
}

export type Authorities = Partial<Record<Purpose, KeyPair>>;

export function keyPairOf(secretName: string, data: Data): KeyPair {
  const [certificate, key] = [data.get('tls.crt'), data.get('tls.key')];
  if (certificate && key) return { certificate: certificate.toString(), key: new Sensitive(key.toString()) };
  throw badInput('missing-content', `Secret "${secretName}" needs the keys tls.crt and tls.key.`);
}

export async function readAuthorities(clusterName: string, lookup: DataLookup): Promise<Authorities> {
  const authorities: Authorities = {};
  for (const purpose of PURPOSES) {
    const name = `${clusterName}-${purpose}`;
    const data = await lookup('Secret', name);
    if (data) authorities[purpose] = keyPairOf(name, data);
  }
  return authorities;
}

export function authorityFiles(authorities: Authorities, dataDir: string): NodeFile[] {
  return PURPOSES.flatMap((purpose) => {
    const pair = authorities[purpose];
    if (!pair) return [];
    const base = posix.join(dataDir, 'pki', AUTHORITIES[purpose].file);
    return [
      textFile(`${base}.${purpose === 'sa' ? 'pub' : 'crt'}`, pair.certificate, PUBLIC),
      textFile(`${base}.key`, pair.key.reveal(), PRIVATE),
    ];
  });
}

export async function createAuthority(purpose: Purpose): Promise<KeyPair> {
  const { subject } = AUTHORITIES[purpose];
  const { publicKey, key } = await createKey();
  if (!subject) return { certificate: publicKey, key };
  const x509 = await loadX509();
  const { keyCertSign, cRLSign, digitalSignature } = x509.KeyUsageFlags;
  const certificate = await x509.X509CertificateGenerator.create({
    ...(await signedBy(key, 3650)),
    subject: `CN=${subject}`,
    issuer: `CN=${subject}`,
    publicKey: new x509.PublicKey(publicKey),
    extensions: [
      new x509.BasicConstraintsExtension(true, undefined, true),
      new x509.KeyUsagesExtension(keyCertSign | cRLSign | digitalSignature, true),
      await x509.SubjectKeyIdentifierExtension.create(new x509.PublicKey(publicKey)),
    ],
  });
  return { certificate: `${certificate.toString('pem')}\n`, key };
}

/** A cluster administrator's client certificate, for a year. */
export async function issueAdministrator(ca: KeyPair): Promise<KeyPair> {
  const { publicKey, key } = await createKey();
  const x509 = await loadX509();
  const certificate = await x509.X509CertificateGenerator.create({
    ...(await signedBy(ca.key, 365)),
    subject: 'O=system:masters, CN=kubernetes-admin',
    issuer: new x509.X509Certificate(ca.certificate).subjectName,
    publicKey: new x509.PublicKey(publicKey),
    extensions: [
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.clientAuth]),
    ],
  });
  return { certificate: `${certificate.toString('pem')}\n`, key };
}

async function createKey(): Promise<{ publicKey: string; key: Sensitive }> {
  const { publicKey, privateKey } = await promisify(generateKeyPair)('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs1', format: 'pem' },
  });
  return { publicKey, key: new Sensitive(privateKey) };
}

interface Signing {
  serialNumber: string;
  notBefore: Date;
  notAfter: Date;
  signingKey: webcrypto.CryptoKey;
  signingAlgorithm: typeof RSA;
}

/** An authority that the user supplied may have an elliptic key. */
async function signedBy(pem: Sensitive, days: number): Promise<Signing> {
  const jwk = createPrivateKey(pem.reveal()).export({ format: 'jwk' });
  const algorithm = jwk.crv ? { ...RSA, name: 'ECDSA', namedCurve: jwk.crv } : RSA;
  return {
    serialNumber: `01${randomBytes(15).toString('hex')}`,
    notBefore: new Date(Date.now() - CLOCK_SKEW_MS),
    notAfter: new Date(Date.now() + days * DAY_MS),
    signingKey: await webcrypto.subtle.importKey('jwk', jwk, algorithm, false, ['sign']),
    signingAlgorithm: algorithm,
  };
}

async function loadX509(): Promise<typeof import('@peculiar/x509')> {
  // The library needs this polyfill as it loads.
  await import('reflect-metadata');
  return import('@peculiar/x509');
}
