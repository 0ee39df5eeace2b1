import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { Output } from '@k0sway/plugin-kit';
import { afterEach, expect, it, vi } from 'vitest';
import { showProgress } from '../src/commands/progress.js';
import { commands } from '../src/plugin.js';
import { BERLIN, type Cloud, CLUSTER, startCloud, TOKEN } from './support/cloud.js';
import { folderWith } from './support/run.js';

const WEB = ['--k8s-cluster', 'prod', '--k8s-nodepool', 'web'];

/** The examples of the Ansible module's manual have this shape, with the blanks filled in. */
const task = (parameters: string) => `
name: A task
ionoscloudsdk.ionoscloud.k8s_nodepool:
  k8s_cluster: ${CLUSTER}
  ${parameters}
register: result
`;

const pool = (quote: string) => `
  name: web
  datacenter: ${BERLIN}
  node_count: 2
  cpu_family: INTEL_SKYLAKE
  cores_count: ${quote}1${quote}
  ram_size: ${quote}2048${quote}
  availability_zone: AUTO
  storage_type: HDD
  storage_size: ${quote}100${quote}
  public_ips: 203.0.113.1,203.0.113.2,203.0.113.3,203.0.113.4
  lans:
  - id: '1'
    dhcp: false
  auto_scaling:
    min_node_count: 1
    max_node_count: 3
  labels: { foo: bar, color: red, size: '10' }
  annotations: { ann1: value1, ann2: value2 }
  wait: true`;

async function run(cloud: Cloud, verb: 'apply' | 'update' | 'delete' | 'get', ...argv: string[]) {
  for (const [name, value] of Object.entries({ ...cloud.env, https_proxy: '' })) vi.stubEnv(name, value);
  const printed = { stdout: '', stderr: '' };
  const spies = (['stdout', 'stderr'] as const).map((name) =>
    vi.spyOn(process[name], 'write').mockImplementation((text) => Boolean((printed[name] += text))),
  );
  process.exitCode = 0;
  await commands[`ionos:nodepool:${verb}`].run(argv, fileURLToPath(new URL('..', import.meta.url)));
  for (const spy of spies) spy.mockRestore();
  return { exit: process.exitCode, ...printed };
}

afterEach(() => {
  process.exitCode = undefined;
  vi.unstubAllEnvs();
});

it('plays the three examples: create, update with no change, delete', async () => {
  const cloud = await startCloud();
  const play = async (parameters: string) => {
    const file = join(folderWith({ 'task.yaml': task(parameters) }), 'task.yaml');
    return JSON.parse((await run(cloud, 'apply', '-c', file, '--json')).stdout);
  };
  const created = await play(pool(''));
  expect(created).toMatchObject({ changed: true, failed: false, action: 'create' });
  expect(created.nodepool).toMatchObject({
    type: 'nodepool',
    metadata: { state: 'ACTIVE', created_date: expect.any(String) },
    properties: {
      datacenter_id: BERLIN,
      auto_scaling: { min_node_count: 1, max_node_count: 3 },
      labels: { foo: 'bar', color: 'red', size: '10' },
      lans: [{ id: 1, dhcp: false, routes: [] }],
      public_ips: { length: 4 },
    },
  });
  expect(await play(`${pool("'")}\n  k8s_nodepool: web\n  state: update`)).toMatchObject({ changed: false });
  const deleted = await play(`k8s_nodepool: ${created.id}\n  wait: false\n  state: absent`);
  expect(deleted).toMatchObject({ changed: true, action: 'delete', id: created.id });
  expect(cloud.requests.at(-1)!.line).toMatch(/^DELETE/);
  expect(cloud.methods).toEqual(['POST', 'DELETE']);
});

it('plans without writing', async () => {
  const cloud = await startCloud();
  cloud.add();
  const planned = await run(cloud, 'update', ...WEB, '--ram-size', '4096', '--allow-replace', '--plan');
  expect(planned).toMatchObject({
    exit: 0,
    stdout: expect.stringContaining('ram_size: 2048 -> 4096 (immutable)'),
  });
  expect((await run(cloud, 'delete', ...WEB, '--check')).exit).toBe(3);
  expect((await run(cloud, 'update', ...WEB, '--check')).exit).toBe(0);
  expect((await run(cloud, 'update', ...WEB, '--ram-size', '4096')).exit).toBe(4);
  expect(cloud.writes).toEqual([]);
});

it('updates, shows and deletes from flags, with progress and no secret', async () => {
  const cloud = await startCloud();
  cloud.add({ annotations: { leak: TOKEN } });
  const updated = await run(cloud, 'update', ...WEB, '--node-count', '3', '--debug', '--json');
  expect(updated.stderr).toMatch(/node_count: 2 -> 3.*UPDATING.*ACTIVE/s);
  expect(updated.stdout + updated.stderr).not.toContain(TOKEN);
  expect((await run(cloud, 'get', '--k8s-cluster', 'prod')).stdout).toMatch(/^web +ACTIVE +3 +off/m);
  expect((await run(cloud, 'delete', ...WEB)).exit).toBe(0);
  expect(await run(cloud, 'get', ...WEB)).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining('no node pool "web"'),
  });
});

it('contacts nothing when a parameter is bad', async () => {
  const cloud = await startCloud();
  expect((await run(cloud, 'update', ...WEB, '--ram-size', '3000')).exit).toBe(2);
  expect(cloud.bytesReceived).toBe(0);
});

it('keeps one line for each state on a terminal, under a clock', async () => {
  const stderr = Object.assign(new PassThrough({ encoding: 'utf8' }), { isTTY: true, columns: 80 });
  const show = await showProgress(new Output({ stdin: stderr, stdout: stderr, stderr, env: {} }, false));
  for (const state of ['DEPLOYING', 'DEPLOYING', 'ACTIVE']) show({ type: 'state', pool: 'web', state });
  expect(
    stderr
      .read()
      .match(/DEPLOYING|ACTIVE|waiting/g)
      .join(' '),
  ).toMatch(/^DEPLOYING (waiting )+ACTIVE/);
});
