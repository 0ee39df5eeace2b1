import {
  compareVersions,
  renderK0sConfig,
  type Role,
  usesInternalEtcd,
  valueAt,
  type ValueMap,
  withValueAt,
} from '@k0sway/config';
import type { WorkloadCluster } from '../resources/cluster-api.js';

/** Older releases join etcd under the host's name, whatever the configuration says. */
const FIRST_WITH_MEMBER_NAMES = 'v1.31.1+k0s.0';

interface ControllerSetting {
  role: Role;
  cluster?: WorkloadCluster;
  machineName?: string;
  version?: string;
  tunnelAddress?: string;
}

/** A controller's k0s.yaml: the user's, with what the Cluster and the Machine say wherever it is silent. */
export function controllerK0sConfig(base: ValueMap | undefined, setting: ControllerSetting): ValueMap {
  const { role, cluster, machineName, version, tunnelAddress } = setting;
  const endpoint = cluster?.endpoint?.host;
  const sans = [endpoint, tunnelAddress].filter((address) => address !== undefined);
  let config = renderK0sConfig(base, role, { sans });
  const fill = (path: string[], value: string | undefined): void => {
    if (value && !valueAt(config, 'spec', ...path)) config = withValueAt(config, ['spec', ...path], value);
  };
  // k0s refuses an external address together with node-local load balancing.
  if (valueAt(config, 'spec', 'network', 'nodeLocalLoadBalancing', 'enabled') !== true) {
    fill(['api', 'externalAddress'], endpoint);
  }
  for (const [field, value] of Object.entries(cluster?.network ?? {})) fill(['network', field], value);
  if (
    usesInternalEtcd(config, role) &&
    (!version || compareVersions(version, FIRST_WITH_MEMBER_NAMES) >= 0)
  ) {
    fill(['storage', 'etcd', 'extraArgs', 'name'], machineName);
  }
  return config;
}
