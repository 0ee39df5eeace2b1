import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { lease, LEASE_NAMESPACE, type Lease } from '../api/object.js';
import type { Store } from '../api/store.js';
import { signApproved } from '../reconcile/certificates.js';
import { reconcileCharts, writeChartStack } from '../reconcile/charts.js';
import { Deployer } from '../reconcile/manifests.js';
import { reconcileNodes } from '../reconcile/nodes.js';
import { reconcilePods } from '../reconcile/pods.js';
import { dynamicConfig, reportClusterConfig } from '../reconcile/system.js';
import type { Controller } from './controller.js';
import { repeat } from './loop.js';

const PAUSE_MS = 150;
const RENEW_MS = 10_000;

interface Term {
  since: number;
  deployer: Deployer;
  triedCharts: Map<string | undefined, number | undefined>;
}

/** Runs k0s's and Kubernetes' control loops. The datastore's leader also holds k0s's leader lease. */
export function runControlLoops({ args, spec }: Controller, store: Store): Promise<never> {
  const identity = randomBytes(16).toString('hex');
  const manifests = `${args.dataDir}/manifests`;
  let term: Term | undefined;

  const hold = async (name: string): Promise<void> => {
    const held = store.get<Lease>('Lease', name, LEASE_NAMESPACE)?.spec;
    const isFresh = held?.holderIdentity === identity && Date.now() - Date.parse(held.renewTime) < RENEW_MS;
    if (!isFresh) await store.upsert(lease(name, identity, 60));
  };

  return repeat(
    'reconcile',
    () => PAUSE_MS,
    async () => {
      if (!store.member.isLeader) term = undefined;
      const inEffect = args.isOn('enable-dynamic-config') ? dynamicConfig(store)?.spec : spec;
      writeChartStack(inEffect ?? {}, `${manifests}/helm`);
      await hold(`k0s-ctrl-${hostname()}`);
      if (!store.member.isLeader) return;

      term ??= { since: Date.now(), deployer: new Deployer(store, manifests), triedCharts: new Map() };
      await hold('k0s-endpoint-reconciler');
      await term.deployer.poll();
      await reconcileCharts(store, term.triedCharts);
      await reportClusterConfig(store);
      await reconcileNodes(store, term.since);
      await reconcilePods(store);
      await signApproved(store, `${args.dataDir}/pki/ca`);
    },
  );
}
