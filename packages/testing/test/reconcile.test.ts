import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { lease, type Node, type Pod } from '../src/stand-in/api/object.js';
import { POD_IMAGE } from '../src/stand-in/build.js';
import { isProtected } from '../src/stand-in/kubectl/drain.js';
import { reconcileCharts, writeChartStack } from '../src/stand-in/reconcile/charts.js';
import { Deployer } from '../src/stand-in/reconcile/manifests.js';
import { isNodeReady, reconcileNodes } from '../src/stand-in/reconcile/nodes.js';
import { reconcilePods } from '../src/stand-in/reconcile/pods.js';
import { configMap, newStore } from './cluster.js';

async function deployment() {
  const folder = mkdtempSync(join(tmpdir(), 'manifests-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const store = await newStore();
  const deployer = new Deployer(store, folder);
  const settle = async () => {
    await deployer.poll();
    await deployer.poll();
  };
  const deploy = (files: Record<string, object | string>) => {
    rmSync(join(folder, 'app'), { recursive: true, force: true });
    mkdirSync(join(folder, 'app'));
    for (const [name, content] of Object.entries(files)) {
      writeFileSync(
        join(folder, 'app', name),
        typeof content === 'string' ? content : JSON.stringify(content),
      );
    }
    return settle();
  };
  const maps = () =>
    Object.fromEntries(store.list('ConfigMap').map(({ metadata, data }) => [metadata.name, data]));
  return { folder, store, settle, deploy, maps };
}

const node = (name: string, spec = {}) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name },
  spec,
  status: { conditions: [{ type: 'Ready', status: 'True' }] },
});

describe('the manifest deployer', () => {
  it('reads only .yaml, drops fields that left the file, and prunes', async () => {
    const { deploy, maps } = await deployment();
    await deploy({
      'a.yaml': configMap('a', { x: '1', y: '2' }),
      'b.yaml': configMap('b', {}),
      'c.yml': configMap('c'),
    });
    expect(maps()).toEqual({ a: { x: '1', y: '2' }, b: {} });
    await deploy({ 'a.yaml': configMap('a', { x: '1' }) });
    expect(maps()).toEqual({ a: { x: '1' } });
  });

  it('does not repair drift', async () => {
    const { deploy, maps, store } = await deployment();
    await deploy({ 'a.yaml': configMap('a', { x: '1' }) });
    await store.upsert(configMap('a', { x: 'edited' }));
    await deploy({ 'renamed.yaml': configMap('a', { x: '1' }), 'empty.yaml': '' });
    expect(maps()).toEqual({ a: { x: 'edited' } });
  });

  it('carries on past an object with no namespace, and then prunes nothing', async () => {
    const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    onTestFinished(() => stderr.mockRestore());
    const { deploy, maps } = await deployment();
    await deploy({ 'a.yaml': configMap('a', {}) });
    await deploy({ 'b.yaml': { ...configMap('b'), metadata: { name: 'b' } }, 'c.yaml': configMap('c', {}) });
    expect(maps()).toEqual({ a: {}, c: {} });
    expect(stderr).toHaveBeenCalledWith(expect.stringContaining('component=applier-app '));
  });
});

describe('charts', () => {
  it('get a status, with the hash also on failure, and go when their entry does', async () => {
    const { folder, store, settle } = await deployment();
    const chart = (name: string) => ({
      name,
      chartname: `repo/${name}`,
      namespace: 'web',
      version: '1.2.3',
      values: 'a: 1\n',
    });
    const hash = (name: string) => createHash('sha256').update(`${name}\na: 1\n`).digest('hex');
    writeChartStack(
      { extensions: { helm: { charts: [chart('broken'), chart('fine')] } } },
      join(folder, 'helm'),
    );
    await settle();
    await reconcileCharts(store, new Map());
    await reconcileCharts(store, new Map());
    expect(store.list('Chart').map(({ status }) => status)).toMatchObject([
      { valuesHash: hash('broken'), error: expect.stringContaining("can't locate chart") },
      { valuesHash: hash('fine'), version: '1.2.3', releaseName: 'fine', revision: 1 },
    ]);
    writeChartStack({}, join(folder, 'helm'));
    await settle();
    expect(store.list('Chart')).toEqual([]);
  });
});

describe('nodes and pods', () => {
  it('leave a silent node Ready for a while', async () => {
    const store = await newStore();
    await store.upsert(node('n'));
    await store.upsert(lease('n', 'n', 40));
    const readyAfter = async (ms: number) => {
      await reconcileNodes(store, 0, Date.now() + ms);
      return isNodeReady(store.get<Node>('Node', 'n')!);
    };
    expect([await readyAfter(1000), await readyAfter(60_000)]).toEqual([true, false]);
  });

  it('run known images on nodes that admit them, and are protected by a budget', async () => {
    const store = await newStore();
    await store.upsert(node('cordoned', { unschedulable: true }));
    await store.upsert(node('open'));
    for (const [name, image] of [
      ['good', POD_IMAGE],
      ['missing', 'nowhere/none'],
    ]) {
      const template = { metadata: { labels: { name } }, spec: { containers: [{ name, image }] } };
      await store.upsert({
        ...configMap(name!),
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        spec: { template },
      });
    }
    await reconcilePods(store);
    const pods = store.list<Pod>('Pod');
    expect(pods.map(({ spec, status }) => `${spec?.nodeName} ${status?.phase}`)).toEqual([
      'open Running',
      'open Pending',
    ]);
    const budget = (spec: object) => [
      { ...configMap('budget'), spec: { selector: { matchLabels: { name: 'good' } }, ...spec } },
    ];
    expect(isProtected(pods[0]!, budget({ minAvailable: 1 }), pods)).toBe(true);
    expect(isProtected(pods[0]!, budget({ maxUnavailable: '50%' }), pods)).toBe(false);
  });
});
