import { kubeletArgument, valueAt } from '@k0sway/config';
import { describe, expect, test } from 'vitest';
import { serverForPeople, serverForWorkers } from '../src/declare/endpoints.js';
import { sansOf } from '../src/declare/k0s-config.js';
import { bareFacts } from './facts.js';
import { hosts, World } from './world.js';

const VIP = '10.0.9.9';
const balanced = {
  network: {
    controlPlaneLoadBalancing: {
      enabled: true,
      type: 'Keepalived',
      keepalived: { vrrpInstances: [{ virtualIPs: [`${VIP}/16`], authPass: 'example' }] },
    },
  },
};
const dualStack = { enabled: true, IPv6podCIDR: 'fd00::/108', IPv6serviceCIDR: 'fd01::/108' };

/** Each address is written `interface address`. */
function having(...addresses: string[]) {
  return {
    addresses: addresses.map((entry) => ({ interface: entry.split(' ')[0]!, address: entry.split(' ')[1]! })),
  };
}

describe('the private address', () => {
  test.each([
    ['a private one over a public one', {}, ['eth0 203.0.113.5', 'eth1 10.1.0.5'], '10.1.0.5'],
    ["no container bridge's", {}, ['docker0 172.17.0.1', 'eth0 203.0.113.5'], '203.0.113.5'],
    ['the default route among equals', {}, ['eth1 10.1.0.5', 'eth0 10.2.0.5'], '10.2.0.5'],
    ['the SSH route', { ssh: { address: '10.1.0.5' } }, ['eth0 10.0.2.15', 'eth1 10.1.0.5'], '10.1.0.5'],
    ['the named interface', { privateInterface: 'eth1' }, ['eth0 10.2.0.5', 'eth1 10.1.0.5'], '10.1.0.5'],
    ['the stated one', { privateAddress: '10.3.0.5' }, ['eth0 10.2.0.5'], '10.3.0.5'],
    ['never the virtual one', {}, [`eth0 ${VIP}`, 'eth0 10.2.0.5'], '10.2.0.5'],
  ])('is %s, for the API, etcd and the kubelet alike', async (_, fields, addresses, expected) => {
    const world = new World({ hosts: { c1: { role: 'controller+worker', ...fields } }, config: balanced });
    const { targets } = await world.set('c1', {}, having(...addresses)).declare();
    const { config, install } = targets[0]!;
    expect(valueAt(config, 'spec', 'api', 'address')).toBe(expected);
    expect(valueAt(config, 'spec', 'storage', 'etcd', 'peerAddress')).toBe(expected);
    expect(kubeletArgument(install.flags, 'node-ip')).toBe(expected);
    expect((await world.plan()).hosts).toMatchObject([{ privateAddresses: [expected] }]);
  });

  test('is not one that several hosts have behind their own NAT', async () => {
    const world = new World({ hosts: hosts('c1 w1') })
      .set('c1', {}, having('eth0 10.0.2.15', 'eth1 192.168.56.10'))
      .set('w1', {}, having('eth0 10.0.2.15', 'eth1 192.168.56.11'));
    expect(serverForWorkers(await world.target('c1'))).toBe('https://192.168.56.10:6443');
    expect(await world.set('w1', {}, having('eth0 10.0.2.15')).refusal()).toBe('address');
  });

  test('does not overwrite a stated API address', async () => {
    const world = new World({ hosts: hosts('c1'), config: { api: { address: '10.7.7.7' } } });
    expect(serverForWorkers(await world.target('c1'))).toBe('https://10.7.7.7:6443');
  });

  test('comes in both families on a dual stack, and only then', async () => {
    const world = new World({ hosts: hosts('c1 w1') }).set('w1', {}, having('eth0 fd10::5', 'eth0 10.2.0.5'));
    const nodeIp = async () => kubeletArgument((await world.target('w1')).install.flags, 'node-ip');
    expect(await nodeIp()).toBe('10.2.0.5');
    world.edit({ config: { network: { dualStack } } });
    expect(await nodeIp()).toBe('10.2.0.5,fd10::5');
  });

  test('stands once the host is installed', async () => {
    const world = await World.running({ hosts: hosts('c1 w1') });
    world.set('c1', {}, having('eth0 10.5.0.1', 'eth1 10.0.1.1')).set('w1', {}, having('eth0 10.5.0.2'));
    expect((await world.plan()).steps).toEqual([]);
  });
});

describe('load balancing', () => {
  const nodeLocal = { network: { nodeLocalLoadBalancing: { enabled: true } } };
  const external = (externalAddress: string) => ({ api: { externalAddress } });

  test.each([
    ['none', {}, 'c1:6443', '10.0.1.1:6443', true],
    ['a virtual address', balanced, `${VIP}:6443`, '10.0.1.1:6443', true],
    ['node-local', nodeLocal, 'c1:6443', '10.0.1.1:6443', false],
    ['a balancer, over a virtual address', { ...balanced, ...external('lb') }, 'lb:6443', 'lb:6443', false],
    ['a balancer with a port', external('lb:443'), 'lb:443', 'lb:443', false],
    ['a balancer on IPv6', external('fd10::1'), '[fd10::1]:6443', '[fd10::1]:6443', false],
  ])('%s: where people and workers go', async (_, config, people, workers, warned) => {
    const world = new World({ hosts: hosts('c1 c2 c3 w1'), config });
    expect((await world.plan()).notices.join().includes('follow c1 alone')).toBe(warned);
    const first = await (await world.settle()).target('c1');
    expect(serverForPeople(first)).toBe(`https://${people}`);
    expect(serverForWorkers(first)).toBe(`https://${workers}`);
    expect((await world.plan()).steps).toEqual([]);
  });

  const direct = { role: 'controller', installFlags: ['--disable-components=konnectivity-server'] } as const;

  test.each([
    ['no balancer', hosts('c1 c2 c3 w1'), {}, true],
    ['a virtual address alone', hosts('c1 c2 w1'), balanced, true],
    ['node-local balancing', hosts('c1 c2 w1'), nodeLocal, false],
    ['a balancer', hosts('c1 c2 w1'), external('lb'), false],
    ['a balancer of its own', hosts('c1 c2 w1'), { konnectivity: { externalAddress: 'lb' } }, false],
    ['one controller', hosts('c1 w1'), {}, false],
    ['no nodes', hosts('c1 c2'), {}, false],
    ['its server switched off', { c1: direct, c2: direct, ...hosts('w1') }, {}, false],
  ])('konnectivity with %s: the warning, before the install and after', async (_, hosts, config, warned) => {
    const world = new World({ hosts, config });
    const warns = async () => (await world.plan()).notices.join().includes("konnectivity's agents");
    expect(await warns()).toBe(warned);
    await world.settle();
    expect(await warns()).toBe(warned);
  });

  test("each controller's certificate covers the others and the virtual address", async () => {
    const world = new World({
      hosts: hosts('c1 c2'),
      config: { ...balanced, api: { sans: ['own.example'] } },
    });
    expect(sansOf((await world.target('c2')).config)).toEqual(
      ['10.0.1.1', '10.0.1.2', VIP, 'c1', 'c2', 'own.example'].sort(),
    );
  });

  test.each([`https://${VIP}:6443`, 'https://127.0.0.1:7443'])(
    'a worker on %s is not moved',
    async (server) => {
      const world = await World.running({ hosts: hosts('c1 c2 w1'), config: balanced });
      expect((await world.set('w1', { kubeletServer: server }).plan()).steps).toEqual([]);
    },
  );
});

describe('firewall rules', () => {
  const RANGES = 'from=10.244.0.0/16 from=10.96.0.0/12';
  const CONTROL = '6443/tcp 9443/tcp 8132/tcp 2380/tcp';
  const network = (settings: object) => ({ network: settings });
  const calico = (settings: object) => network({ provider: 'calico', calico: settings });

  test.each([
    ['controller', 'nftables', {}, CONTROL],
    ['controller', 'firewalld', balanced, `${CONTROL} protocol=112 6444/tcp`],
    ['controller', 'ufw', { api: { port: 7443 }, storage: { type: 'kine' } }, '7443/tcp 9443/tcp 8132/tcp'],
    ['controller+worker', 'iptables', {}, `${CONTROL} 10250/tcp 179/tcp protocol=4 ${RANGES}`],
    ['single', 'nftables', network({ provider: 'custom' }), `6443/tcp 10250/tcp ${RANGES}`],
    ['worker', 'ufw', {}, `10250/tcp 179/tcp ${RANGES}`],
    ['worker', 'firewalld', calico({}), `10250/tcp 4789/udp ${RANGES} masquerade`],
    ['worker', 'nftables', calico({ mode: 'bird' }), `10250/tcp 179/tcp protocol=4 ${RANGES}`],
    [
      'worker',
      'nftables',
      calico({ vxlanPort: 4790, wireguard: true }),
      `10250/tcp 4790/udp 51820/udp ${RANGES}`,
    ],
    [
      'worker',
      'nftables',
      network({ provider: 'custom', dualStack }),
      `10250/tcp ${RANGES} from=fd00::/108 from=fd01::/108`,
    ],
  ] as const)('a %s under %s with %j', async (role, firewall, config, rules) => {
    const others = role === 'worker' ? hosts('c2') : {};
    const world = new World({ hosts: { c1: { role, node: { firewall: true } }, ...others }, config });
    world.set('c1', { node: { ...bareFacts('c1').node, firewall } });
    expect((await world.target('c1')).firewall).toEqual({ backend: firewall, rules: rules.split(' ') });
  });
});
