export const CONTROLLERS = 3;

interface ClusterDocument {
  apiVersion: string;
  kind: string;
  spec: { hosts: { role: string; ssh: object }[]; k0s: object };
}

/** From the range that RFC 2544 keeps for benchmarks. Nothing connects to it. */
export function addressOf(index: number): string {
  return `198.18.${Math.floor(index / 250)}.${(index % 250) + 1}`;
}

/** Its workers are in the pool `main`. `hostFields` go on every host. */
export function clusterDocument(
  hostCount: number,
  spec: object = {},
  hostFields: object = {},
): ClusterDocument {
  const hosts = Array.from({ length: hostCount }, (_, index) => ({
    ...(index < CONTROLLERS ? { role: 'controller' } : { role: 'worker', pool: 'main' }),
    ssh: { address: addressOf(index) },
    ...hostFields,
  }));
  return {
    apiVersion: 'k0sway/v1',
    kind: 'Cluster',
    spec: { hosts, k0s: { version: 'v1.34.3+k0s.0' }, ...spec },
  };
}
