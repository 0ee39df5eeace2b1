import { mkdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { apiHandler, issueKubeletPair } from '../api/server.js';
import { Store } from '../api/store.js';
import type { Arguments } from '../arguments.js';
import type { Build } from '../build.js';
import { addressesOf, DEFAULT_CONFIG_PATH, loadConfig, type Addresses, type ClusterSpec } from '../config.js';
import { writeAtomically } from '../files.js';
import { type Storage, storageOf } from '../datastore/storage.js';
import { httpsUrl, serve } from '../http.js';
import { renderKubeconfig } from '../kubeconfig.js';
import { log, messageOf } from '../output.js';
import { ensureAuthority, issue, writePair, type KeyPair } from '../pki.js';
import {
  createNamespaces,
  createSystemWorkloads,
  seedClusterConfig,
  workerConfigName,
} from '../reconcile/system.js';
import { kubernetesVersion, minorOf } from '../versions.js';
import { joinHandler, loadState, startDatastore } from './etcd.js';
import { runKubelet } from './kubelet.js';
import { runControlLoops } from './leadership.js';
import { idle, persist } from './loop.js';
import { announceReady, beginService } from './running.js';

const COMPONENTS =
  `applier-manager autopilot control-api coredns csr-approver endpoint-reconciler helm konnectivity-server
  kube-controller-manager kube-proxy kube-scheduler metrics-server network-provider node-role system-rbac
  update-prober windows-node worker-config`.split(/\s+/);

export interface Controller {
  args: Arguments;
  build: Build;
  spec: ClusterSpec;
  addresses: Addresses;
  storage: Storage;
}

export async function runController(args: Arguments, build: Build): Promise<void> {
  const unknown = args.list('disable-components').find((name) => !COMPONENTS.includes(name));
  if (unknown) throw new Error(`unknown component ${unknown}`);
  const configPath = args.value('config') ?? DEFAULT_CONFIG_PATH;
  const spec = loadConfig(configPath);
  const isSingle = args.isOn('single');
  const storage = storageOf(spec, args.dataDir, isSingle);
  const controller = { args, build, spec, addresses: addressesOf(spec), storage };
  beginService(build, { configPath, spec, storage, isSingle });

  const state = await loadState(controller);
  for (const folder of ['bin', 'manifests']) mkdirSync(`${args.dataDir}/${folder}`, { recursive: true });
  const tls = issueCertificates(controller);
  const member = await startDatastore(controller, state).catch((error: unknown) => {
    log('error', `etcd: ${messageOf(error)}`);
    return idle();
  });
  const store = new Store(member);

  let isReady = false;
  const authority = `${args.dataDir}/pki/ca`;
  const { apiPort, joinPort } = controller.addresses;
  await serve(
    apiPort,
    tls,
    apiHandler({ store, authority, version: kubernetesVersion(build), isReady: () => isReady }),
  );
  if (storage.isEtcd && !isSingle) await serve(joinPort, tls, joinHandler(store, args.dataDir));
  if (build.faults.start === 'never-ready') return;

  await persist('register this controller', () => register(controller, store));
  isReady = true;
  void runControlLoops(controller, store);
  if (!isSingle && !args.isOn('enable-worker')) return announceReady(build);
  const server = httpsUrl('localhost', apiPort);
  await runKubelet(args, build, (node) =>
    Promise.resolve({ server, ca: tls.ca, ...issueKubeletPair(authority, node) }),
  );
}

/** Like k0s, this issues new leaf certificates at every start. */
function issueCertificates({ args, spec, addresses }: Controller): KeyPair & { ca: string } {
  const pki = `${args.dataDir}/pki`;
  const ca = ensureAuthority(`${pki}/ca`, 'kubernetes-ca');
  const { externalAddress = [], sans = [] } = spec.api ?? {};
  const names = ['kubernetes', 'localhost', '127.0.0.1', addresses.address, externalAddress, sans].flat();
  const server = writePair(`${pki}/server`, issue(`${pki}/ca`, { name: 'kubernetes', sans: names }));
  const admin = writePair(`${pki}/admin`, issue(`${pki}/ca`, { name: 'admin', groups: ['system:masters'] }));
  writeAtomically(
    `${pki}/admin.conf`,
    renderKubeconfig({ server: httpsUrl('localhost', addresses.apiPort), ca, ...admin }),
  );
  return { ca, ...server };
}

async function register({ args, build, spec, addresses, storage }: Controller, store: Store): Promise<void> {
  await store.member.awaitLeader();
  await createNamespaces(store);
  await createSystemWorkloads(store, args.list('disable-components'));
  if (args.isOn('enable-dynamic-config')) await seedClusterConfig(store, spec);
  for (const { name } of [{ name: 'default' }, ...(spec.workerProfiles ?? [])]) {
    const metadata = {
      name: workerConfigName(name, minorOf(kubernetesVersion(build))),
      namespace: 'kube-system',
    };
    await store.upsert({ apiVersion: 'v1', kind: 'ConfigMap', metadata });
  }
  const metadata = { name: hostname() };
  await store.upsert({
    apiVersion: 'autopilot.k0sproject.io/v1beta2',
    kind: 'ControlNode',
    metadata,
    status: { addresses: [{ address: addresses.address, type: 'InternalIP' }], k0sVersion: build.version },
  });
  if (!storage.isEtcd) return;
  await store.upsert({
    apiVersion: 'etcd.k0sproject.io/v1beta1',
    kind: 'EtcdMember',
    metadata,
    spec: {},
    status: { conditions: [{ status: 'True', type: 'Joined' }], peerAddress: addresses.peerAddress },
  });
}
