import type { KubeObject } from '../api/object.js';
import type { Store } from '../api/store.js';
import { fromBase64, toBase64 } from '../base64.js';
import { sign } from '../pki.js';

const BACKDATED_MS = 300_000;
const YEAR_SECONDS = 31_536_000;

type SigningRequest = KubeObject<
  { request: string; expirationSeconds?: number },
  { certificate?: string; conditions?: { type: string }[] }
>;

export async function signApproved(store: Store, authority: string): Promise<void> {
  for (const request of store.list<SigningRequest>('CertificateSigningRequest')) {
    const { spec, status } = request;
    if (!spec || status?.certificate || !status?.conditions?.some(({ type }) => type === 'Approved'))
      continue;
    const seconds = Math.min(spec.expirationSeconds ?? YEAR_SECONDS, YEAR_SECONDS);
    const certificate = sign(
      authority,
      fromBase64(spec.request),
      Date.now() - BACKDATED_MS,
      Date.now() + seconds * 1000,
    );
    await store.patch(request, { status: { certificate: toBase64(certificate) } });
  }
}
