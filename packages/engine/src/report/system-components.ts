import { valueAt } from '@k0sway/config';
import { disables } from '../declare/k0s-config.js';
import { configInForce } from '../declare/worker-settings.js';
import type { Observation } from '../observe/facts.js';
import { isServing } from '../observe/state.js';

/** Each is named alike in `--disable-components` and in its pods. A node can be Ready before any of them exists. */
const COMPONENTS = ['coredns', 'kube-proxy', 'metrics-server'];

/** Those of k0s's own workloads that every controller would run. */
export function systemComponents({ hosts, live }: Observation): string[] {
  const controllers = hosts.filter(isServing).map(({ facts }) => facts);
  if (!live) return [];
  return COMPONENTS.filter((name) =>
    controllers.every(({ unit, config }) => {
      const flags = unit?.flags ?? {};
      const proxy = valueAt(configInForce(config, live.dynamicConfig), 'spec', 'network', 'kubeProxy');
      const isOff = name === 'kube-proxy' && valueAt(proxy, 'disabled') === true;
      return !isOff && !disables(flags, name) && !disables(flags, 'applier-manager');
    }),
  );
}
