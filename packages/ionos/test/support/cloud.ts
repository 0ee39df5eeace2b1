import { execFileSync } from 'node:child_process';
import { randomUUID, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { violationOf } from './contract.js';

export const TOKEN = 'eyJ0.test-token.c2ln';
export const CLUSTER = randomUUID();
export const DATACENTERS = ['berlin-2', 'frankfurt', 'berlin'].map((name) => ({
  id: randomUUID(),
  properties: { name },
}));
export const BERLIN = DATACENTERS[2]!.id;

const pem = execFileSync(
  'openssl',
  'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=localhost'.split(' '),
  { encoding: 'utf8', stdio: 'pipe' },
);
export const certificate = new X509Certificate(pem);

type Fields = Record<string, unknown>;

interface Pool {
  id: string;
  metadata: { state: string; createdDate: string };
  properties: Fields;
  /** The states that the next readings show. */
  upcoming: string[];
}

interface Fault {
  on: RegExp;
  /** With none, the connection is cut. */
  status?: number;
  headers?: Record<string, string>;
  message?: string;
  times?: number;
  /** The request takes effect, and only its answer is lost. */
  carriedOut?: boolean;
}

/** The Cloud API on loopback. The test fails if any request breaks the contract. */
export async function startCloud() {
  const cloud = new Cloud();
  const server = createServer(
    { key: pem, cert: pem },
    (request, response) => void cloud.serve(request, response),
  );
  server.on('secureConnection', (socket) =>
    socket.on('data', (data) => (cloud.bytesReceived += data.length)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cloud.port = (server.address() as AddressInfo).port;
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(cloud.violations).toEqual([]);
  });
  return cloud;
}

export class Cloud {
  port = 0;
  bytesReceived = 0;
  pools: Pool[] = [];
  faults: Fault[] = [];
  violations: string[] = [];
  requests: { line: string; properties?: Fields; authorization?: string; states: string[] }[] = [];
  /** The states that follow each kind of write. */
  script = { POST: ['DEPLOYING', 'ACTIVE'], PUT: ['UPDATING', 'ACTIVE'], DELETE: ['DESTROYING', 'GONE'] };

  get env() {
    return {
      IONOS_API_URL: `https://127.0.0.1:${this.port}/cloudapi/v6`,
      IONOS_CERTIFICATE_FINGERPRINT: certificate.fingerprint256,
      IONOS_TOKEN: TOKEN,
    };
  }

  get writes() {
    return this.requests.filter(({ line }) => !line.startsWith('GET'));
  }

  get methods() {
    return this.writes.map(({ line }) => line.split(' ')[0]);
  }

  add(properties: Fields = {}, state = 'ACTIVE', upcoming: string[] = []) {
    const createdDate = new Date(Date.UTC(2025, 0, 1 + this.pools.length)).toISOString();
    const pool: Pool = {
      id: randomUUID(),
      metadata: { state, createdDate },
      upcoming,
      properties: {
        name: 'web',
        datacenterId: BERLIN,
        nodeCount: 2,
        cpuFamily: 'INTEL_SKYLAKE',
        coresCount: 1,
        ramSize: 2048,
        availabilityZone: 'AUTO',
        storageType: 'HDD',
        storageSize: 100,
        labels: null,
        k8sVersion: '1.31.4',
        maintenanceWindow: { dayOfTheWeek: 'Friday', time: '22:00:08Z' },
        ...properties,
      },
    };
    this.pools.push(pool);
    return pool;
  }

  async serve(request: IncomingMessage, response: ServerResponse) {
    const line = `${request.method} ${request.url!.replace(/^\/cloudapi\/v6|^/, (base) => (base ? '' : '!'))}`;
    const body = JSON.parse((await text(request)) || 'null') ?? undefined;
    const { authorization, 'content-type': contentType } = request.headers;
    const states = this.pools.map(({ metadata }) => metadata.state);
    this.requests.push({ line, properties: body?.properties, authorization, states });
    const violation = violationOf(line, body, contentType);
    if (violation) this.violations.push(violation);

    const fault = this.faults.find(({ on, times = 1 }) => times > 0 && on.test(line));
    const [status, answer] = fault && !fault.carriedOut ? [] : this.#answer(line, body?.properties);
    if (!fault) return response.writeHead(status!).end(JSON.stringify(answer));
    fault.times = (fault.times ?? 1) - 1;
    if (!fault.status) return request.socket.destroy();
    const messages = [{ errorCode: '100', message: fault.message ?? 'No.' }];
    return response
      .writeHead(fault.status, fault.headers)
      .end(JSON.stringify({ httpStatus: fault.status, messages }));
  }

  #answer(line: string, properties: Fields): [number, unknown?] {
    const [method, path, query] = line.split(/[ ?]/) as [string, string, string?];
    const show = ({ upcoming, ...pool }: Pool) => ({ type: 'nodepool', ...pool });
    if (path === '/k8s') return [200, { items: [{ id: CLUSTER, properties: { name: 'prod' } }] }];
    if (path === '/datacenters') {
      const offset = Number(new URLSearchParams(query).get('offset'));
      const next = `${this.env.IONOS_API_URL}/datacenters?offset=2&limit=2`;
      return [200, { items: DATACENTERS.slice(offset, offset + 2), _links: offset ? {} : { next } }];
    }
    if (method === 'POST') return [202, show(this.add(properties, 'DEPLOYING', [...this.script.POST]))];
    if (path === `/k8s/${CLUSTER}/nodepools`) return [200, { items: this.pools.map(show) }];
    const pool = this.pools.find(({ id }) => path === `/k8s/${CLUSTER}/nodepools/${id}`);
    if (!pool) return [404];
    if (method === 'GET') pool.metadata.state = pool.upcoming.shift() ?? pool.metadata.state;
    else pool.upcoming = [...this.script[method as 'PUT' | 'DELETE']];
    if (method === 'PUT') Object.assign(pool.properties, properties);
    if (method === 'DELETE') return [202];
    if (pool.metadata.state !== 'GONE') return [method === 'GET' ? 200 : 202, show(pool)];
    this.pools.splice(this.pools.indexOf(pool), 1);
    return [404];
  }
}
