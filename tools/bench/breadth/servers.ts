import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo, Server } from 'node:net';
import { Cloud } from '../../../packages/ionos/test/support/cloud.js';
import type { Scratch } from './case.js';

const SELF_SIGN =
  'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=localhost';

async function listen(server: Server, scratch: Scratch): Promise<number> {
  scratch.servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

/** Answers every path with the same bytes, and returns its URL. */
export async function serveFile(content: Buffer, scratch: Scratch): Promise<string> {
  const server = createServer((_, response) => response.end(content));
  return `http://127.0.0.1:${await listen(server, scratch)}`;
}

/** The IONOS API of that package's tests, which the scratch's environment then points at. */
export async function serveCloud(poolCount: number, scratch: Scratch): Promise<void> {
  const cloud = new Cloud();
  Object.assign(cloud.script, { POST: ['ACTIVE'], PUT: ['ACTIVE'] });
  for (let index = 0; index < poolCount; index++) cloud.add({ name: `pool-${index}` });
  const pem = execFileSync('openssl', SELF_SIGN.split(' '), { encoding: 'utf8', stdio: 'pipe' });
  const server = createTlsServer(
    { key: pem, cert: pem },
    (request, response) => void cloud.serve(request, response),
  );
  cloud.port = await listen(server, scratch);
  Object.assign(scratch.env, cloud.env, {
    IONOS_CERTIFICATE_FINGERPRINT: new X509Certificate(pem).fingerprint256,
  });
}
