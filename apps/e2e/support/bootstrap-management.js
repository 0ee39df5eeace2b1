// Real API servers on loopback, for the bootstrap provider's tests and its benchmark.
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { Agent, request } from 'node:https';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { parseAllDocuments } from 'yaml';

const { K0SWAY_TEST_KUBE_APISERVER: API_SERVER, K0SWAY_TEST_ETCD: ETCD } = process.env;
const CLI = fileURLToPath(new URL('../../cli/bin/run.js', import.meta.url));
const DEPLOY = new URL('../../../packages/bootstrap/deploy/', import.meta.url);

export const hasApiServer = Boolean(API_SERVER && ETCD);
export const CLUSTER_API = 'cluster.x-k8s.io/v1beta2';
export const BOOTSTRAP_API = 'bootstrap.cluster.x-k8s.io/v1beta1';

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export async function until(what, check) {
  for (const deadline = Date.now() + 180_000; Date.now() < deadline; await sleep(100)) {
    const answer = await check().catch(() => undefined);
    if (answer) return answer;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

export function pathOf({ apiVersion, kind, metadata: { namespace, name } }) {
  const steps = [apiVersion === 'v1' ? 'api' : 'apis', apiVersion, namespace && `namespaces/${namespace}`];
  return `/${[...steps, `${kind.toLowerCase()}s`, name].filter(Boolean).join('/')}`;
}

/** `send` answers `undefined` for what is not there. */
export function client(url, ca, token) {
  const agent = new Agent({ ca, keepAlive: true, maxSockets: 16 });
  async function send(method, path, body) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { authorization: `Bearer ${token}`, 'content-type': type };
    const [response] = await once(
      request(url + path, { method, agent, headers }).end(JSON.stringify(body)),
      'response',
    );
    const answer = await text(response);
    if (response.statusCode === 404 && method === 'GET') return undefined;
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${answer}`);
    return answer.startsWith('{') ? JSON.parse(answer) : answer;
  }
  return {
    url,
    ca,
    send,
    get: (path) => send('GET', path),
    patch: (object, change) => send('PATCH', pathOf(object), change),
    create: (object) =>
      send('POST', pathOf({ ...object, metadata: { namespace: object.metadata.namespace } }), object),
  };
}

/** A management cluster with the shipped CRDs and RBAC. The tests play Cluster API's own controllers. */
export class Management {
  #processes = [];

  async start() {
    this.dir = await mkdtemp(join(tmpdir(), 'k0sway-management-'));
    const peer = `http://127.0.0.1:${await freePort()}`;
    this.etcd = `http://127.0.0.1:${await freePort()}`;
    this.spawn(ETCD, [
      `--data-dir=${this.dir}/etcd`,
      `--listen-client-urls=${this.etcd}`,
      `--advertise-client-urls=${this.etcd}`,
      `--listen-peer-urls=${peer}`,
      `--initial-advertise-peer-urls=${peer}`,
      `--initial-cluster=default=${peer}`,
    ]);
    this.api = await this.startApiServer('management', await freePort());
    const shipped = await Promise.all(
      ['crds.yaml', 'provider.yaml'].map((name) => readFile(new URL(name, DEPLOY), 'utf8')),
    );
    const objects = [
      ...parseAllDocuments(shipped.join('---\n')).map((document) => document.toJS()),
      ...['Cluster', 'Machine', 'MachinePool'].map(looseDefinition),
    ];
    for (const object of objects) await this.api.create(object);
    for (const { spec } of objects.filter(({ kind }) => kind === 'CustomResourceDefinition')) {
      await until(spec.names.kind, () => this.api.get(`/apis/${spec.group}/v1beta2/${spec.names.plural}`));
    }
    const account = '/api/v1/namespaces/k0sway-system/serviceaccounts/k0sway-bootstrap';
    const { token } = (await this.api.send('POST', `${account}/token`, { spec: {} })).status;
    const kubeconfig = {
      'current-context': 'it',
      contexts: [{ name: 'it', context: { cluster: 'it', user: 'it', namespace: 'k0sway-system' } }],
      clusters: [
        { name: 'it', cluster: { server: this.api.url, 'certificate-authority-data': btoa(this.api.ca) } },
      ],
      users: [{ name: 'it', user: { token } }],
    };
    await writeFile(join(this.dir, 'kubeconfig'), JSON.stringify(kubeconfig));
    return this;
  }

  /** With no authority given, it makes its own. */
  async startApiServer(name, port, authority) {
    const at = (suffix) => join(this.dir, `${name}-${suffix}`);
    const certify = (stem, ...more) =>
      execa`openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=${stem}
        -keyout ${at(`${stem}.key`)} -out ${at(`${stem}.crt`)} ${more}`;
    if (authority)
      await Promise.all(['crt', 'key'].map((part) => writeFile(at(`ca.${part}`), authority[part])));
    else await certify('ca');
    const signer = ['-CA', at('ca.crt'), '-CAkey', at('ca.key')];
    await certify('server', ...signer, '-addext', 'subjectAltName=IP:127.0.0.1');
    await writeFile(at('tokens'), 'administrator,admin,1,system:masters\n');
    const settings = {
      'etcd-servers': this.etcd,
      'etcd-prefix': `/${name}`,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': port,
      'endpoint-reconciler-type': 'none',
      'service-cluster-ip-range': '10.96.0.0/24',
      'tls-cert-file': at('server.crt'),
      'tls-private-key-file': at('server.key'),
      'client-ca-file': at('ca.crt'),
      'token-auth-file': at('tokens'),
      'enable-bootstrap-token-auth': true,
      'authorization-mode': 'RBAC',
      'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement',
      'service-account-issuer': name,
      'service-account-key-file': at('server.key'),
      'service-account-signing-key-file': at('server.key'),
    };
    this.spawn(
      API_SERVER,
      Object.entries(settings).map(([flag, value]) => `--${flag}=${value}`),
    );
    const api = client(`https://127.0.0.1:${port}`, await readFile(at('ca.crt'), 'utf8'), 'administrator');
    await until(`the ${name} API`, () => api.get('/readyz'));
    return api;
  }

  spawn(program, words, options = { stdio: 'ignore' }) {
    const child = execa(program, words, { reject: false, ...options });
    this.#processes.push(child);
    return child;
  }

  startProvider(...flags) {
    const words = [CLI, 'bootstrap', 'controller', `--kubeconfig=${this.dir}/kubeconfig`, ...flags];
    const child = this.spawn(process.execPath, words, { env: { HOME: this.dir }, extendEnv: false });
    const provider = { child, log: '' };
    child.stderr.on('data', (chunk) => (provider.log += chunk));
    return provider;
  }

  addCluster(name, port) {
    const spec = { controlPlaneEndpoint: { host: '127.0.0.1', port } };
    return this.api.create({
      apiVersion: CLUSTER_API,
      kind: 'Cluster',
      metadata: { name, namespace: 'default' },
      spec,
    });
  }

  /** The digest is stated, so that nothing is looked up. */
  async addMachine(clusterName, kind, name, spec = {}, ownerKind = 'Machine') {
    const own = { clusterName, version: 'v1.34.3', bootstrap: { configRef: { kind, name } } };
    const metadata = { name, namespace: 'default' };
    const machine = await this.api.create({
      apiVersion: CLUSTER_API,
      kind: ownerKind,
      metadata,
      spec: ownerKind === 'Machine' ? own : { clusterName, template: { spec: own } },
    });
    const ownerReferences = [{ apiVersion: CLUSTER_API, kind: ownerKind, name, uid: machine.metadata.uid }];
    const annotations = { 'k0sway.io/sha256': 'a'.repeat(64) };
    const config = await this.api.create({
      apiVersion: BOOTSTRAP_API,
      kind,
      metadata: { ...metadata, annotations, ownerReferences },
      spec,
    });
    return { machine, config };
  }

  /** Decoded. */
  async secret(name) {
    const secret = await this.api.get(`/api/v1/namespaces/default/secrets/${name}`);
    return (
      secret && Object.fromEntries(Object.entries(secret.data).map(([key, value]) => [key, atob(value)]))
    );
  }

  /** Starts a cluster's API on the CA that the provider made for it, as its first controller would. */
  async startWorkload(cluster) {
    const { name } = cluster.metadata;
    const { 'tls.crt': crt, 'tls.key': key } = await until('the CA', () => this.secret(`${name}-ca`));
    return this.startApiServer(name, cluster.spec.controlPlaneEndpoint.port, { crt, key });
  }

  markInitialized(cluster) {
    return this.api.patch(cluster, { status: { initialization: { controlPlaneInitialized: true } } });
  }

  async stop() {
    for (const child of this.#processes) child.kill('SIGKILL');
    await Promise.all(this.#processes);
    await rm(this.dir, { recursive: true, force: true });
  }
}

function looseDefinition(kind) {
  const [group, name] = CLUSTER_API.split('/');
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name, served: true, storage: true, schema }],
    },
  };
}
