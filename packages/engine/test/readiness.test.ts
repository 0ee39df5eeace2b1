import { expect, test } from 'vitest';
import { pinsDns } from '../src/kube/dns.js';
import type { KubeNode, KubePod } from '../src/kube/objects.js';
import { judgeReadiness } from '../src/report/readiness.js';
import { systemComponents } from '../src/report/system-components.js';
import { nodeObject } from './facts.js';
import { World } from './world.js';

const CONTROL_PLANE = { key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' };
const NO_NODE =
  "0/2 nodes are available: 1 node(s) didn't match pod anti-affinity rules, 1 node(s) were unschedulable.";

function replica(nodeName?: string, message = NO_NODE): KubePod {
  const condition = nodeName
    ? { type: 'Ready', status: 'True' }
    : { type: 'PodScheduled', status: 'False', message };
  return {
    metadata: { name: `coredns-${nodeName ?? 'spare'}`, labels: { 'k8s-app': 'kube-dns' } },
    spec: { nodeName, tolerations: [CONTROL_PLANE] },
    status: { phase: nodeName ? 'Running' : 'Pending', conditions: [condition] },
  };
}

const isReady = (
  pods: KubePod[],
  components: string[] = [],
  spec: KubeNode['spec'] = { unschedulable: true },
) =>
  judgeReadiness(
    ['a', 'b'],
    [nodeObject('a'), { ...nodeObject('b'), spec }],
    pods,
    [],
    components.map((name) => ({ name, onEveryNode: name === 'kube-proxy' })),
  ).ready;

test('a replica of CoreDNS that has no node left does not count, while another serves', () => {
  expect(isReady([replica('a'), replica()])).toBe(true);
  expect(isReady([replica(), replica()])).toBe(false);
  expect(isReady([replica('a'), replica(undefined, 'Insufficient cpu')])).toBe(false);
});

test('it counts where a node has just become Ready for it', () => {
  const taints = [{ key: 'node.kubernetes.io/not-ready', effect: 'NoSchedule' }];
  expect(isReady([replica('a'), replica()], [], { taints })).toBe(false);
  expect(isReady([replica('a'), replica()], [], {})).toBe(false);
});

test('Ready nodes are not enough while k0s’s own pods are still to come', () => {
  expect(isReady([], ['coredns'])).toBe(false);
  expect(isReady([replica('a')], ['coredns'])).toBe(true);
  expect(judgeReadiness([], [], [], [], [{ name: 'coredns' }]).ready).toBe(true);
});

test('nor is a new node, until it has a kube-proxy of its own', () => {
  const proxy = (node: string) => ({ ...replica(node), metadata: { name: `kube-proxy-${node}` } });
  expect(isReady([proxy('a')], ['kube-proxy'])).toBe(false);
  expect(isReady([proxy('a'), proxy('b')], ['kube-proxy'])).toBe(true);
});

test.each([
  [[], {}, ['coredns', 'kube-proxy on every node', 'metrics-server']],
  [[], { network: { kubeProxy: { patches: [] } } }, ['coredns', 'kube-proxy', 'metrics-server']],
  [['--disable-components=metrics-server'], { network: { kubeProxy: { disabled: true } } }, ['coredns']],
  [['--disable-components=applier-manager'], {}, []],
])('with %j and %j those are %j', async (installFlags, config, expected) => {
  const { targets, live } = await (
    await World.running({ hosts: { c1: { installFlags } }, config })
  ).declare();
  const components = systemComponents({ hosts: targets, live, unreachable: [] });
  expect(components.map(({ name, onEveryNode }) => name + (onEveryNode ? ' on every node' : ''))).toEqual(
    expected,
  );
});

test.each<[Partial<KubeNode>, boolean]>([
  [{}, false],
  [{ spec: { taints: [CONTROL_PLANE] } }, false],
  [{ spec: { taints: [{ key: 'gpu', effect: 'PreferNoSchedule' }] } }, false],
  [{ spec: { taints: [{ key: 'gpu', effect: 'NoSchedule' }] } }, true],
  [{ spec: { unschedulable: true } }, true],
  [{ status: {} }, true],
])('with the other node as %j, a drain leaves CoreDNS in place: %s', (other, expected) => {
  const nodes = [nodeObject('a'), { ...nodeObject('b'), ...other }];
  expect(pinsDns('a', nodes, [replica('a'), replica()])).toBe(expected);
});

test('a replica that already runs on a cordoned node lets the other go', () => {
  const nodes = [nodeObject('a'), { ...nodeObject('b'), spec: { unschedulable: true } }];
  expect(pinsDns('a', nodes, [replica('a'), replica('b')])).toBe(false);
});
