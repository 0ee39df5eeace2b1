import { valueAt } from '@k0sway/config';
import { disables } from '../declare/k0s-config.js';
import { configInForce } from '../declare/worker-settings.js';
import type { Observation } from '../observe/facts.js';
import { isServing } from '../observe/state.js';

/** Each is named alike in `--disable-components` and in its pods. A node can be Ready before any of them exists. */
const COMPONENTS = ['coredns', 'kube-proxy', 'metrics-server'];

export interface SystemComponent {
  name: string;
  onEveryNode?: boolean;
}

/** Those of k0s's own workloads that every controller would run. */
export function systemComponents({ hosts, live }: Observation): SystemComponent[] {
  const controllers = hosts.filter(isServing).map(({ facts }) => facts);
  if (!live) return [];
  const proxySays = (field: string): unknown[] =>
    controllers.map(({ config }) =>
      valueAt(configInForce(config, live.dynamicConfig), 'spec', 'network', 'kubeProxy', field),
    );
  const isOn = (name: string): boolean =>
    !(name === 'kube-proxy' && proxySays('disabled').includes(true)) &&
    controllers.every(
      ({ unit }) => ![name, 'applier-manager'].some((each) => disables(unit?.flags ?? {}, each)),
    );
  // kube-proxy tolerates every taint, so only a patch can keep it off a node.
  const isPatched = proxySays('patches').some((patches) => patches !== undefined);
  return COMPONENTS.filter(isOn).map((name) => ({ name, onEveryNode: name === 'kube-proxy' && !isPatched }));
}
