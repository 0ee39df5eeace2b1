import { existsSync, mkdirSync } from 'node:fs';
import { ignoring } from '../api/errors.js';
import { lease, LEASE_NAMESPACE, type Node } from '../api/object.js';
import { KUBELET_CERTIFICATE_PATH } from '../api/server.js';
import type { Arguments } from '../arguments.js';
import type { Build } from '../build.js';
import { readText, writeAtomically } from '../files.js';
import { call, serve, type Endpoint } from '../http.js';
import { decodeToken, parseKubeconfig, renderKubeconfig } from '../kubeconfig.js';
import type { KeyPair } from '../pki.js';
import { isNodeReady } from '../reconcile/nodes.js';
import { workerConfigName } from '../reconcile/system.js';
import { kubernetesVersion, minorOf } from '../versions.js';
import { persist, repeat } from './loop.js';
import { newNode, nodeName, nodeStatus } from './node.js';
import { announceReady, beginService } from './running.js';

const LEASES = `/apis/coordination.k8s.io/v1/namespaces/${LEASE_NAMESPACE}/leases`;
const RENEW_MS = 10_000;
const RUNTIME_CA = '/run/k0s/kubelet/ca.crt';
const CONTAINERD_CONFIG = '/etc/k0s/containerd.toml';

export async function runWorker(args: Arguments, build: Build): Promise<void> {
  beginService(build);
  await runKubelet(args, build, async (node) => {
    const tokenFile = args.value('token-file');
    if (!tokenFile)
      throw new Error('neither regular nor bootstrap kubeconfig files exist and no join token given');
    const cluster = decodeToken(readText(tokenFile), 'kubelet-bootstrap');
    const pair = await persist('bootstrap the kubelet', () =>
      call<KeyPair>(cluster, 'POST', KUBELET_CERTIFICATE_PATH, { node }),
    );
    return { server: cluster.server, ca: cluster.ca, ...pair };
  });
}

/** `join` is asked for credentials only while there is no kubelet.conf. */
export async function runKubelet(
  args: Arguments,
  build: Build,
  join: (node: string) => Promise<Endpoint>,
): Promise<void> {
  const name = nodeName(args);
  const kubeconfig = `${args.dataDir}/kubelet.conf`;
  for (const folder of [`${args.dataDir}/bin`, args.kubeletRootDir]) mkdirSync(folder, { recursive: true });
  if (!existsSync(kubeconfig)) saveCredentials(kubeconfig, args.kubeletRootDir, await join(name));
  const api = { ...parseKubeconfig(readText(kubeconfig)), timeoutMs: RENEW_MS };
  writeAtomically(RUNTIME_CA, api.ca ?? '', 0o644);

  const profile = workerConfigName(args.value('profile') ?? 'default', minorOf(kubernetesVersion(build)));
  await persist('load the worker profile', () =>
    call(api, 'GET', `/api/v1/namespaces/kube-system/configmaps/${profile}`),
  );
  // k0s writes this and holds the kubelet's port, and `k0s reset` leaves the file behind.
  if (!existsSync(CONTAINERD_CONFIG)) writeAtomically(CONTAINERD_CONFIG, '# k0s_managed=true\n', 0o644);
  await serve(10250, api as Required<typeof api>, () =>
    Promise.reject(new Error('the stand-in runs no containers')),
  );

  const node = newNode(args, build);
  await persist('register the node', () =>
    call(api, 'POST', '/api/v1/nodes', node).catch(ignoring('AlreadyExists')),
  );

  const isReady = build.faults.start !== 'never-ready';
  let beats = 0;
  // The first renewals come quickly, which spares tests the wait for proof of a live kubelet.
  const pauseMs = (): number => Math.min(100 * 1.5 ** beats, RENEW_MS);
  await repeat('report to the cluster', pauseMs, async () => {
    await renewLease(api, name);
    // A kubelet whose Node was deleted does not register again until it restarts.
    const live = await call<Node>(api, 'GET', `/api/v1/nodes/${name}`);
    if (beats === 0 || isNodeReady(live) !== isReady) {
      await call(api, 'PATCH', `/api/v1/nodes/${name}`, { status: nodeStatus(args, build, isReady) });
    }
    if (beats++ === 0 && isReady) announceReady(build);
  });
}

/** A kubelet keeps its certificate and key in one file, which its kubeconfig names. */
function saveCredentials(kubeconfig: string, rootDir: string, { server, ca, cert, key }: Endpoint): void {
  const pairPath = `${rootDir}/pki/kubelet-client-current.pem`;
  writeAtomically(pairPath, `${cert}${key}`);
  writeAtomically(kubeconfig, renderKubeconfig({ server, ca }, { pairPath }));
}

async function renewLease(api: Endpoint, name: string): Promise<void> {
  const renewed = lease(name, name, 40);
  const patched = await call(api, 'PATCH', `${LEASES}/${name}`, renewed).catch(ignoring('NotFound'));
  if (!patched) await call(api, 'POST', LEASES, renewed);
}
