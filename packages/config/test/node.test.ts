import { describe, expect, test } from 'vitest';
import { DISCOVERY_LABEL, isWindowOpen, type MaintenanceWindow } from '../src/index.js';
import { file, load, problems, withHosts } from './support.js';

const HOUR = 3_600_000;

async function worker(fields: string, spec = '') {
  const hosts = withHosts(
    'role: controller, ssh: { address: c1 }',
    `role: worker, ssh: { address: w1 }, ${fields}`,
  );
  const { cluster, secrets } = await load(`${hosts}  ${spec}\n`);
  return { ...cluster.hosts[1]!, controller: cluster.hosts[0]!, secrets };
}

describe('node', () => {
  test('is absent unless the file has a block', async () => {
    expect((await worker('')).node).toBeUndefined();
  });

  test('prepares the kernel only where pods run', async () => {
    const { node, controller } = await worker(
      '',
      'node: { firewall: true, kernelModules: [ip_vs], crictl: true }',
    );
    expect(node).toMatchObject({
      firewall: 'detect',
      kernelModules: ['overlay', 'br_netfilter', 'ip_vs'],
      sysctls: { 'net.ipv4.ip_forward': '1' },
      crictl: {},
    });
    expect(controller.node).toMatchObject({
      firewall: 'detect',
      kernelModules: ['ip_vs'],
      crictl: undefined,
    });
    expect(controller.node!.sysctls).toEqual({});
  });

  test("the host's fields win over its pool's, and those over the cluster's", async () => {
    const spec = `node: { firewall: ufw, certPath: /a, crictl: true }
  pools: { p: { node: { firewall: nftables, certPath: /b } } }`;
    const { node } = await worker('pool: p, node: { certPath: /c }', spec);
    expect(node).toMatchObject({ crictl: {}, firewall: 'nftables', caCert: '/c/ca.pem' });
  });

  test('an unmanaged kubelet leaves the kernel and the firewall alone', async () => {
    const { node } = await worker(
      'node: { manageKubelet: false, firewall: true, sysctls: { vm.swappiness: 0 } }',
    );
    expect([node!.kernelModules, node!.sysctls, node!.firewall]).toEqual([[], {}, undefined]);
  });

  test('absent is a reset, and the discovery tag a label', async () => {
    expect(await worker('node: { ensure: absent, discoveryTag: edge }')).toMatchObject({
      reset: true,
      marks: { labels: { [DISCOVERY_LABEL]: 'edge' } },
    });
  });

  test('its tokens are secrets', async () => {
    const { node, secrets } = await worker(
      'node: { auth: token, token: for-joining, proxy: { auth: token, token: for-proxy } }',
    );
    expect(secrets).toEqual(expect.arrayContaining(['for-joining', 'for-proxy']));
    expect(JSON.stringify(node)).not.toContain('for-');
  });
});

test("a pool's marks are merged with the host's own", async () => {
  const pools =
    'pools: { p: { labels: { tier: web, zone: 1 }, taints: [{ key: k, value: pool, effect: NoSchedule }] } }';
  const { marks } = await worker(
    'pool: p, labels: { tier: db }, taints: [{ key: k, value: own, effect: NoSchedule }]',
    pools,
  );
  expect(marks).toMatchObject({ labels: { tier: 'db', zone: '1' }, taints: [{ value: 'own' }] });
});

test('pools, gates and backups get their defaults', async () => {
  const spec = `pools: { p: { version: 1.33.8, maxUnavailable: 25%, maintenanceWindow: { day: Sunday, start: "2:00" } } }
  backups: { schedule: daily }
  options: { gates: { soak: 1m, beforeDrain: [sync] } }`;
  expect((await load(file({ spec }))).cluster).toMatchObject({
    pools: {
      p: {
        version: 'v1.33.8+k0s.0',
        maxUnavailable: { percent: 25 },
        allowReplace: false,
        maintenanceWindow: { durationMs: 4 * HOUR, timeZone: 'UTC' },
      },
    },
    backups: { schedule: 'daily', keep: 7 },
    options: { gates: { soakMs: 60_000, timeoutMs: 300_000, beforeDrain: ['sync'], conditions: [] } },
  });
});

test.each([
  ['node: { kernelModules: ["a; b"] }', 'module'],
  ['node: { sysctls: { ../escape: 1 } }', 'sysctl'],
  ['node: { controlPlaneUrl: "http://api.example" }', 'https'],
  ['pools: { p: { labels: { tier: "not valid" } } }', 'label value'],
  ['pools: { p: { maintenanceWindow: { day: Sunday, start: "24:00" } } }', 'time of day'],
  ['options: { maintenanceWindow: { day: Sunday, start: "2:00", timeZone: Mars } }', 'time zone'],
  ['options: { gates: { conditions: [{ apiVersion: v1, kind: Node, name: a }] } }', 'condition'],
  ['backups: { schedule: "daily; true" }', 'calendar event'],
  ['backups: { schedule: daily, keep: 0 }', 'keep'],
])('%s is refused', async (spec, cause) => {
  expect(await problems(file({ spec }))).toContainEqual(expect.stringMatching(`:6:.*${cause}`));
});

test('a kind of authentication needs its credentials', async () => {
  await expect(worker('node: { auth: cert, cert: /node.crt }')).rejects.toThrow('needs "cert" and "key"');
});

describe('a maintenance window', () => {
  const berlin: MaintenanceWindow = {
    day: 'Sunday',
    start: '01:30',
    durationMs: 2 * HOUR,
    timeZone: 'Europe/Berlin',
  };

  test.each([
    ['in winter', '2026-01-04T00:30Z', '2026-01-04T02:30Z', berlin],
    ['in summer', '2026-07-04T23:30Z', '2026-07-05T01:30Z', berlin],
    ['as the clocks go forward', '2026-03-29T00:30Z', '2026-03-29T01:30Z', berlin],
    ['as the clocks go back', '2026-10-24T23:30Z', '2026-10-25T02:30Z', berlin],
    [
      'over the end of the week',
      '2026-01-03T22:00Z',
      '2026-01-04T00:00Z',
      { ...berlin, day: 'Saturday', start: '23:00' },
    ],
  ] as const)('follows the wall clock %s', (_, opens, closes, window) => {
    const around = [opens, closes].flatMap((time) => [Date.parse(time) - 1, Date.parse(time)]);
    expect(around.map((at) => isWindowOpen(window, new Date(at)))).toEqual([false, true, true, false]);
  });
});
