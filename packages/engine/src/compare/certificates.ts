import { isController, parseDuration } from '@k0sway/config';
import type { Target } from '../declare/declaration.js';
import { textAt } from '../declare/k0s-config.js';
import { type ClusterDifference, hostMoved } from './difference.js';

const RENEW_WITHIN_MS = 30 * 86_400_000;

/** k0s renews its certificates when it starts, and its CAs never. */
export function compareCertificates({ host, facts }: Target, now: Date): ClusterDifference[] {
  // Where they are made to last only weeks, a fresh one must not count as due.
  const lifetimes = [['api'], ['storage', 'etcd']].map((path) =>
    parseDuration(textAt(facts.config, 'spec', ...path, 'ca', 'certificatesExpireAfter') ?? ''),
  );
  const margin = Math.min(RENEW_WITHIN_MS, ...lifetimes.map((lifetime) => (lifetime || Infinity) / 3));
  return facts.certificates
    .filter(({ expiresAt }) => isController(host.role) && Date.parse(expiresAt) - now.getTime() < margin)
    .map(({ name, ca, expiresAt }) => ({
      ...hostMoved(host.name, 'certificate', 'not about to expire', `expires ${expiresAt}`, name),
      ...(ca && { unrepairable: 'k0s does not renew a CA. Replace it by hand, as its manual describes.' }),
    }));
}
