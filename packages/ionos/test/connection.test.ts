import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { inspect } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import { defineRequest, getNodePools, type NodePoolEvent } from '../src/index.js';
import { certificate, type Cloud, startCloud, TOKEN } from './support/cloud.js';
import { apply, UPDATE, WEB } from './support/run.js';

const WRONG = 'ab'.repeat(32);

async function list(cloud: Cloud, env: NodeJS.ProcessEnv) {
  return getNodePools(
    await defineRequest({ k8s_cluster: 'prod' }, { purpose: 'get', env: { ...cloud.env, ...env } }),
  );
}

async function proxyTo(cloud: Cloud) {
  const tunnels: string[] = [];
  const proxy = createServer().on('connect', (request, socket) => {
    tunnels.push(request.url!);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const onward = connect(cloud.port, '127.0.0.1').on('error', () => socket.destroy());
    socket
      .on('error', () => onward.destroy())
      .pipe(onward)
      .pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  return { tunnels, HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` };
}

describe('trust', () => {
  it.each([
    ['ionos-fingerprint-mismatch', WRONG],
    ['ionos-untrusted', ''],
  ])('fails with %s before a byte is sent', async (code, IONOS_CERTIFICATE_FINGERPRINT) => {
    const cloud = await startCloud();
    await expect(list(cloud, { IONOS_CERTIFICATE_FINGERPRINT })).rejects.toMatchObject({ code });
    expect(cloud.bytesReceived).toBe(0);
  });

  it('takes a SHA-1 fingerprint, and a URL with no path', async () => {
    const cloud = await startCloud();
    const IONOS_CERTIFICATE_FINGERPRINT = certificate.fingerprint.replaceAll(':', ' ');
    await list(cloud, { IONOS_CERTIFICATE_FINGERPRINT, IONOS_API_URL: `https://127.0.0.1:${cloud.port}/` });
    expect(cloud.requests[0]!.authorization).toBe(`Bearer ${TOKEN}`);
    expect(cloud.bytesReceived).toBeGreaterThan(0);
  });

  it('checks the fingerprint through a proxy too', async () => {
    const cloud = await startCloud();
    const { tunnels, HTTPS_PROXY } = await proxyTo(cloud);
    await expect(list(cloud, { HTTPS_PROXY, IONOS_CERTIFICATE_FINGERPRINT: WRONG })).rejects.toThrow(WRONG);
    expect([tunnels.length, cloud.bytesReceived]).toEqual([1, 0]);
    expect(await list(cloud, { HTTPS_PROXY })).toEqual([]);
  });

  it('follows no redirect', async () => {
    const [cloud, other] = [await startCloud(), await startCloud()];
    cloud.faults.push({ on: /GET/, status: 307, headers: { location: other.env.IONOS_API_URL } });
    await expect(list(cloud, {})).rejects.toThrow('307');
    expect(other.requests).toEqual([]);
  });

  it('hides a token that the API repeats', async () => {
    const cloud = await startCloud();
    cloud.faults.push({ on: /GET/, status: 401, message: `Bad token ${TOKEN}` });
    const error = await list(cloud, {}).catch((error: unknown) => error);
    expect(error).toMatchObject({
      code: 'ionos-unauthorized',
      message: expect.stringContaining('Bad token [redacted]'),
    });
    expect(inspect(error, { depth: null })).not.toContain(TOKEN);
  });
});

describe('retries', () => {
  it.each([{ 'retry-after': '1' }, { 'x-ratelimit-remaining': '0', 'x-ratelimit-limit': '60' }])(
    'holds off after a 429 with %j',
    async (headers) => {
      const cloud = await startCloud();
      cloud.faults.push({ on: /POST/, status: 429, headers });
      const events: NodePoolEvent[] = [];
      await apply(cloud, WEB, { onEvent: (event) => events.push(event) });
      expect(events.filter(({ type }) => type === 'retrying')).toMatchObject([{ delayMs: 1000 }]);
      expect(cloud.pools).toHaveLength(1);
    },
  );

  it.each([{ times: 99 }, { headers: { 'retry-after': '86400' } }])(
    'gives up on a 429 with %j',
    async (fault) => {
      const cloud = await startCloud();
      cloud.faults.push({ on: /GET/, status: 429, ...fault });
      await expect(apply(cloud, WEB)).rejects.toMatchObject({ code: 'ionos-rate-limited' });
    },
  );

  it('repeats reads and updates', async () => {
    const cloud = await startCloud();
    cloud.add();
    cloud.faults.push({ on: /GET/, status: 500 }, { on: /GET/ }, { on: /PUT/, status: 503 });
    expect((await apply(cloud, { ...UPDATE, node_count: 3 })).nodepool!.properties.node_count).toBe(3);
  });

  it.each([504, undefined])('finds the pool when the answer to a creation is %s', async (status) => {
    const cloud = await startCloud();
    const old = cloud.add({ ramSize: 4096 });
    cloud.faults.push({ on: /POST/, status, carriedOut: true });
    expect((await apply(cloud, { ...WEB, allow_replace: true })).id).not.toBe(old.id);
    expect(cloud.methods).toEqual(['POST', 'DELETE']);
  });

  it.each([
    [503, 'ionos-create-unconfirmed'],
    [422, 'ionos-rejected'],
  ])('does not repeat a creation after %i', async (status, code) => {
    const cloud = await startCloud();
    cloud.faults.push({ on: /POST/, status, message: 'Out of cores.' });
    await expect(apply(cloud, WEB)).rejects.toMatchObject({
      code,
      message: expect.stringContaining('Out of cores.'),
    });
    expect(cloud.methods).toEqual(['POST']);
  });

  it('never takes a strange answer for an empty list', async () => {
    const cloud = await startCloud();
    cloud.faults.push({ on: /nodepools/, status: 200 });
    await expect(apply(cloud, WEB)).rejects.toMatchObject({ code: 'ionos-bad-answer' });
    expect(cloud.writes).toEqual([]);
  });
});
