import type { Cluster, Digests, Host } from '@k0sway/config';

interface Pin {
  version?: string;
  sha256: Digests;
  ofPool: boolean;
}

/** The version and digests that the file states for a host. A pool's own hold for its workers. */
export function pinFor({ k0s, pools }: Cluster, { pool, role }: Host): Pin {
  const own = role === 'worker' ? pools[pool ?? ''] : undefined;
  return own?.version
    ? { version: own.version, sha256: own.sha256 ?? {}, ofPool: true }
    : { version: k0s.version, sha256: k0s.sha256, ofPool: false };
}
