import { expect, it } from 'vitest';
import { defineCluster, renderCluster } from '../src/index.js';

it('renders the virtual address among the SANs, as apply does', async () => {
  const keepalived = { vrrpInstances: [{ virtualIPs: ['192.0.2.100/24'], authPass: 'hunter22' }] };
  const config = { spec: { network: { controlPlaneLoadBalancing: { enabled: true, keepalived } } } };
  const spec = { hosts: [{ role: 'controller', ssh: { address: '192.0.2.1' } }], k0s: { config } };
  const { cluster } = await defineCluster({ apiVersion: 'k0sway/v1', kind: 'Cluster', spec }, { env: {} });
  expect(renderCluster(cluster).configs[0]!.redacted).toMatch(/sans:\s+- 192\.0\.2\.1\s+- 192\.0\.2\.100\n/);
});
