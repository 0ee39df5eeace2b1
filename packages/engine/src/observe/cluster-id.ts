import { X509Certificate } from 'node:crypto';
import { sha256 } from '../digest.js';

/** A cluster is known by the digest of its CA's key, which outlives a renewal of the certificate. */
export function clusterId(caCertificate: string): string {
  return sha256(new X509Certificate(caCertificate).publicKey.export({ type: 'spki', format: 'der' }));
}

/** `clusterId` for many hosts, which nearly all hold the same certificate. Parsing one is slow. */
export function clusterIdReader(): (caCertificate: string) => string {
  const known = new Map<string, string>();
  return (pem) => {
    const id = known.get(pem) ?? clusterId(pem);
    known.set(pem, id);
    return id;
  };
}
