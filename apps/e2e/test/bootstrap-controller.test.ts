import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { decodeJoinToken } from '@k0sway/config';
import { Sensitive } from '@k0sway/secrets';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { client, freePort, hasApiServer, Management, pathOf } from '../support/bootstrap-management.js';
import { KUBECTL, patiently } from '../support/environment.js';
import type { Json } from '../support/testbed.js';

const { K0SWAY_TEST_FRPS: FRPS, K0SWAY_TEST_FRPC: FRPC } = process.env;
const [WORKER, CONTROLLER] = ['K0sWorkerConfig', 'K0sControllerConfig'];
const TOKENS = '/api/v1/namespaces/kube-system/secrets';
const WAITING = { ready: false, reason: 'WaitingForControlPlaneInitialization', severity: 'Info' };

describe.skipIf(!hasApiServer)('the bootstrap provider, on real API servers', () => {
  const management = new Management();
  let provider: Json, cluster: Json, workload: Json, early: Json, first: Json, second: Json;

  const startProvider = (...flags: string[]) =>
    management.startProvider('--lease-duration=8s', '--token-expiry=12s', ...flags);
  const add = (kind: string, name: string, ...rest: Json[]) =>
    management.addMachine('demo', kind, name, ...rest);
  async function state({ config }: Json) {
    const { status } = await management.api.get(pathOf(config));
    return { ...status, ...status?.conditions.find(({ type }: Json) => type === 'DataSecretAvailable') };
  }
  const becomes = (member: Json, expected: object) =>
    expect.poll(() => state(member), patiently).toMatchObject(expected);
  async function filesOf(name: string) {
    const entries = parse((await management.secret(name)).value).write_files;
    return Object.fromEntries(entries.map(({ path, content }: Json) => [path, content]));
  }
  const joinTokenOf = async (name: string) =>
    decodeJoinToken(new Sensitive((await filesOf(name))['/etc/k0s.token']));
  async function tokensFor(name: string) {
    const { items } = await workload.get(TOKENS);
    return items.filter(({ data }: Json) => atob(data.description).includes(` ${name}`));
  }

  beforeAll(async () => {
    await management.start();
    cluster = await management.addCluster('demo', await freePort());
  });
  afterAll(() => management.stop());

  it('lets one controller found the cluster, while the rest wait', async () => {
    await management.api.patch(cluster, { spec: { paused: true } });
    first = await add(CONTROLLER, 'cp-a', { k0s: { spec: { telemetry: { enabled: false } } } });
    second = await add(CONTROLLER, 'cp-b', { k0s: { spec: { api: { k0sApiPort: await freePort() } } } });
    early = await add(WORKER, 'early');
    const unpaused = await management.addMachine('other', WORKER, 'unpaused');
    await management.addCluster('other', await freePort());
    const health = `127.0.0.1:${await freePort()}`;
    provider = startProvider(`--health-address=${health}`);
    await becomes(unpaused, WAITING);
    expect(await Promise.all([first, second, early].map(state))).toEqual([{}, {}, {}]);
    for (const path of ['healthz', 'readyz'])
      expect((await fetch(`http://${health}/${path}`)).status).toBe(200);

    await management.api.patch(cluster, { spec: { paused: false } });
    await becomes(first, { ready: true, dataSecretName: 'cp-a', status: 'True' });
    await becomes(second, WAITING);
    await becomes(early, WAITING);
    const files = await filesOf('cp-a');
    expect(files['/var/lib/k0s/pki/ca.key']).toBe((await management.secret('demo-ca'))['tls.key']);
    expect(parse(files['/etc/k0s.yaml']).spec.telemetry).toEqual({ enabled: false });
    expect(await management.secret('cp-b')).toBeUndefined();
  });

  it('gives a worker an owned Secret whose token the cluster accepts', async () => {
    workload = await management.startWorkload(cluster);
    await management.markInitialized(cluster);
    await becomes(early, { ready: true, dataSecretName: 'early', reason: 'Available' });
    expect(await management.api.get('/api/v1/namespaces/default/secrets/early')).toMatchObject({
      type: 'cluster.x-k8s.io/secret',
      metadata: {
        labels: { 'cluster.x-k8s.io/cluster-name': 'demo' },
        ownerReferences: [{ uid: early.config.metadata.uid, controller: true }],
      },
    });
    const { server, caCertificate, token } = await joinTokenOf('early');
    const review = await client(server, caCertificate, token.reveal()).send(
      'POST',
      '/apis/authentication.k8s.io/v1/selfsubjectreviews',
      {},
    );
    expect(review.status.userInfo.groups).toContain('system:bootstrappers');
  });

  it('joins a controller through a peer, once there is one', async () => {
    await becomes(second, {
      ...WAITING,
      message: expect.stringContaining('no other controller has an address'),
    });
    const addresses = [{ type: 'InternalIP', address: '127.0.0.2' }];
    await management.api.patch(first.machine, { status: { infrastructureReady: true, addresses } });
    await becomes(second, { ready: true });
    expect(await joinTokenOf('cp-b')).toMatchObject({
      role: 'controller',
      server: expect.stringContaining('//127.0.0.2:'),
    });
    expect(await tokensFor('cp-b')).toMatchObject([
      { data: { 'usage-bootstrap-controller-join': btoa('true'), 'usage-controller-join': btoa('true') } },
    ]);
  });

  it('reports a missing key without making a token, and recovers', async () => {
    const source = await management.api.create({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'source', namespace: 'default' },
    });
    const needy = await add(WORKER, 'needy', {
      files: [{ path: '/f', contentFrom: { secretRef: { name: 'source', key: 'k' } } }],
    });
    const message = 'Secret "source" has no key "k".';
    await becomes(needy, { ready: false, reason: 'DataSecretGenerationFailed', severity: 'Error', message });
    expect(await tokensFor('needy')).toEqual([]);

    await management.api.patch(source, { data: { k: btoa('at last') } });
    await becomes(needy, { ready: true, status: 'True' });
    expect(await state(needy)).not.toHaveProperty('severity');
    expect((await filesOf('needy'))['/f']).toBe('at last');
    expect(await tokensFor('needy')).toHaveLength(1);
  });

  it("leaves alone a Secret that is not the config's", async () => {
    await becomes(await add(WORKER, 'source'), {
      ready: false,
      message: expect.stringContaining('belongs to something else'),
    });
    expect(await management.secret('source')).toEqual({ k: 'at last' });
  });

  it("keeps a pool's data free of names", async () => {
    await becomes(await add(WORKER, 'pool', {}, 'MachinePool'), { ready: true });
    expect((await management.secret('pool')).value).not.toContain('hostname-override');
  });

  it('keeps a token valid until its machine has joined, and then revokes it', async () => {
    const expiry = async () => Date.parse(atob((await tokensFor('early'))[0].data.expiration));
    const before = await expiry();
    await expect.poll(expiry, patiently).toBeGreaterThan(before);
    const [{ metadata, data }] = await tokensFor('early');
    await workload.send('DELETE', `${TOKENS}/${metadata.name}`);
    await expect
      .poll(() => tokensFor('early'), patiently)
      .toMatchObject([{ data: { 'token-secret': data['token-secret'] } }]);

    await management.api.patch(early.machine, { status: { nodeRef: { name: 'early' } } });
    await expect.poll(() => tokensFor('early'), patiently).toEqual([]);
    expect(provider.log).not.toContain(atob(data['token-secret']));
  });

  it('replaces a founder that got nowhere, but never founds a running cluster again', async () => {
    const fresh = await management.addCluster('fresh', await freePort());
    const found = (name: string) => management.addMachine('fresh', CONTROLLER, name);
    async function remove({ machine, config }: Json) {
      for (const object of [machine, config]) await management.api.send('DELETE', pathOf(object));
    }
    const [one, two] = [await found('fresh-1'), await found('fresh-2')];
    await becomes(one, { ready: true });
    await becomes(two, WAITING);
    await remove(one);
    await becomes(two, { ready: true });
    expect((await filesOf('fresh-2'))['/var/lib/k0s/pki/ca.key']).toBe(
      (await filesOf('fresh-1'))['/var/lib/k0s/pki/ca.key'],
    );

    await management.markInitialized(fresh);
    await remove(two);
    await becomes(await found('fresh-3'), WAITING);
  });

  it('renews its kubeconfig before the certificate runs out', async () => {
    const kubeconfig = async () => parse((await management.secret('demo-kubeconfig')).value);
    const ageing = await kubeconfig();
    // The test servers' certificates last 30 days.
    ageing.users[0].user['client-certificate-data'] = btoa(management.api.ca);
    await management.api.send('PATCH', '/api/v1/namespaces/default/secrets/demo-kubeconfig', {
      data: { value: btoa(JSON.stringify(ageing)) },
    });
    await management.api.patch(first.config, { metadata: { annotations: { touched: 'yes' } } });
    const subject = async () =>
      new X509Certificate(atob((await kubeconfig()).users[0].user['client-certificate-data'])).subject;
    await expect.poll(subject, patiently).toContain('kubernetes-admin');
  });

  it('resumes after a kill, with one token for each config', async () => {
    const standby = startProvider();
    await expect.poll(() => standby.log, patiently).toContain('Waiting for the lease');
    await management.api.patch(cluster, { spec: { paused: true } });
    const members = await Promise.all(
      Array.from({ length: 100 }, (_, index) => add(WORKER, `many-${index}`)),
    );
    expect(standby.log).not.toContain('Leading');
    provider.child.stderr.on(
      'data',
      () => /many-\d+ is ready/.test(provider.log) && provider.child.kill('SIGKILL'),
    );
    await management.api.patch(cluster, { spec: { paused: false } });
    await provider.child;
    provider = standby;

    for (const member of members) await becomes(member, { ready: true });
    expect(standby.log).toMatch(/many-\d+ is ready/);
    const handedOut = await Promise.all(
      members.map(async ({ config }) => (await joinTokenOf(config.metadata.name)).token.reveal()),
    );
    const registered = (await tokensFor('many-')).map(
      ({ data }: Json) => `${atob(data['token-id'])}.${atob(data['token-secret'])}`,
    );
    expect(registered.sort()).toEqual(handedOut.sort());
  });

  it.skipIf(!FRPS || !FRPC).for([
    {
      mode: 'tunnel',
      suffix: 'tunneled',
      pod: '127.77.0.1',
      serverNodePort: 31700,
      tunnelingNodePort: 31443,
    },
    { mode: 'proxy', suffix: 'proxied', pod: '127.77.0.2', serverNodePort: 31701, tunnelingNodePort: 31444 },
  ])('carries kubectl through real frp in $mode mode', async ({ mode, suffix, pod, ...ports }) => {
    const hidden = await management.addCluster(mode, await freePort());
    const tunneling = {
      enabled: true,
      serverAddress: '127.0.0.1',
      ...(mode === 'proxy' && { mode, ...ports }),
    };
    await becomes(await management.addMachine(mode, CONTROLLER, `${mode}-cp`, { tunneling }), {
      ready: true,
    });
    const api = await management.startWorkload(hidden);
    const manifest = (await filesOf(`${mode}-cp`))[
      '/var/lib/k0s/manifests/k0smotron-tunneling/manifest.yaml'
    ];
    const [token, settings] = await Promise.all(
      parseAllDocuments(manifest).map((document) => api.create(document.toJS())),
    );

    // No kubelet and no kube-proxy run here: the test starts the two programs, and forwards the node ports.
    async function start(program: string, text: string, env: object) {
      const path = join(management.dir, `${mode}-${text.length}.toml`);
      await writeFile(path, text);
      return { child: management.spawn(program, ['-c', path], { env, stdio: 'ignore' }) };
    }
    const inDefault = (rest: string) => management.api.get(`/api/v1/namespaces/default/${rest}`);
    const service = await inDefault(`services/${mode}-frps`);
    expect(service.spec.ports.map(({ nodePort }: Json) => nodePort)).toEqual(Object.values(ports));
    for (const { nodePort, targetPort } of service.spec.ports) {
      const forwarder = createServer((socket) =>
        pipeline(socket, connect(targetPort, pod), socket, () => undefined),
      );
      await once(forwarder.listen(nodePort, '127.0.0.1'), 'listening');
      onTestFinished(() => void forwarder.close());
    }
    const served = (await inDefault(`configmaps/${mode}-frps-config`)).data['frps.toml'];
    const frps = await start(FRPS!, `bindAddr = "${pod}"\n${served}`, {
      FRP_TOKEN: (await management.secret(`${mode}-frp-token`)).value,
    });
    await start(FRPC!, settings.data['frpc.toml'], {
      FRP_TOKEN: atob(token.data.value),
      KUBERNETES_SERVICE_HOST: '127.0.0.1',
      KUBERNETES_SERVICE_PORT: String(hidden.spec.controlPlaneEndpoint.port),
    });

    const kubeconfig = join(management.dir, `${mode}.kubeconfig`);
    await writeFile(kubeconfig, (await management.secret(`${mode}-${suffix}-kubeconfig`)).value);
    const options = { env: { HOME: management.dir }, reject: false };
    const ask = async () =>
      (await execa(KUBECTL, [`--kubeconfig=${kubeconfig}`, 'get', 'deploy', '-A', '-o=name'], options))
        .stdout;
    await expect.poll(ask, patiently).toBe('deployment.apps/frpc');

    await management.api.send('DELETE', `/api/v1/namespaces/default/secrets/${mode}-kubeconfig`);
    await management.markInitialized(hidden);
    await becomes(await management.addMachine(mode, WORKER, `${mode}-worker`), { ready: true });

    frps.child.kill('SIGKILL');
    await frps.child;
    expect(await ask()).toBe('');
  });

  it('hands the lease back when it is told to stop', async () => {
    provider.child.kill('SIGTERM');
    expect((await provider.child).exitCode).toBe(0);
    const lease = await management.api.get(
      '/apis/coordination.k8s.io/v1/namespaces/k0sway-system/leases/k0sway-bootstrap',
    );
    expect(lease.spec).toMatchObject({ leaseTransitions: 1 });
    expect(lease.spec).not.toHaveProperty('holderIdentity');
  });

  it('stops when another takes its lease', async () => {
    provider = startProvider();
    await expect.poll(() => provider.log, patiently).toContain('Leading');
    const path = '/apis/coordination.k8s.io/v1/namespaces/k0sway-system/leases/k0sway-bootstrap';
    await management.api.send('PATCH', path, { spec: { holderIdentity: 'another' } });
    expect(await provider.child).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('The lease was lost'),
    });
  });
});
