import type { Target } from '../../declare/declaration.js';
import { externalServer } from '../../declare/endpoints.js';
import { apiPort } from '../../declare/k0s-config.js';
import { PATHS } from '../../kube/paths.js';
import type { Run } from '../context.js';

interface Endpoints {
  subsets?: { ports?: { name?: string; port: number }[] }[];
}

/**
 * Points the `kubernetes` Service at a controller's new port. An API server writes its port there only as it stops,
 * so pods and nodes' balancers would be left with the old one.
 */
export async function announceApiPort(run: Run, { config }: Target): Promise<void> {
  // The endpoints then name the balancer, which may keep a port of its own.
  if (externalServer(config)?.endsWith(`:${apiPort(config)}`) === false) return;
  const present = (await run.api.get<Endpoints>(PATHS.apiEndpoints))?.subsets;
  if (!present) return;
  const subsets = present.map((subset) => ({
    ...subset,
    ports: subset.ports?.map((each) => (each.name === 'https' ? { ...each, port: apiPort(config) } : each)),
  }));
  await run.api.patch(
    { apiVersion: 'v1', kind: 'Endpoints', namespace: 'default', name: 'kubernetes' },
    { subsets },
  );
}
