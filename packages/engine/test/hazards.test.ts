import { describe, expect, test } from 'vitest';
import { stagedPath } from '../src/artifacts/destinations.js';
import { dropInFormat } from '../src/observe/drop-ins.js';
import { parseMachine } from '../src/observe/parse-machine.js';
import { OTHER_CA, OUR_CA } from './authorities.js';
import { hosts, stepsOf, V34, World } from './world.js';

const V35 = 'v1.35.5+k0s.0';
const V36 = 'v1.36.3+k0s.2';
const V37 = 'v1.37.4+k0s.0';

describe('cgroup v1', () => {
  const cgroups = { version: 1, controllers: ['cpu'] } as const;
  const profile = (name: string) => ({ workerProfiles: [{ name, values: { failCgroupV1: false } }] });
  const SKIP = '--ignore-pre-flight-checks';
  const onV1 = async () =>
    (await World.running({ hosts: hosts('c1 w1'), config: {} }))
      .set('c1', {}, { cgroups })
      .set('w1', {}, { cgroups });

  test.each([
    ['v1.35.3+k0s.0', {}, [], 'failCgroupV1: false in the worker profile default'],
    ['v1.35.3+k0s.0', profile('default'), [], undefined],
    ['v1.35.3+k0s.0', profile('default'), [SKIP], 'v1.35.5 or later'],
    ['v1.35.4+k0s.0', profile('default'), [SKIP], 'v1.35.5 or later'],
    [V35, profile('default'), [], `add ${SKIP}`],
    [V35, profile('default'), [SKIP], undefined],
    [V35, profile('other'), [SKIP], 'worker profile default'],
    [V35, profile('other'), [SKIP, '--profile=other'], undefined],
    [V35, {}, [SKIP, '--kubelet-extra-args=--fail-cgroupv1=false'], undefined],
  ])('%s with %j and %j needs: %s', async (version, config, installFlags, cure) => {
    const planning = (await onV1()).edit({ version, config, hosts: { w1: { installFlags } } }).plan();
    if (cure) await expect(planning).rejects.toThrow(cure);
    else expect(stepsOf(await planning, 'change')).toHaveLength(2);
  });

  test('settings that an upgrade would not apply do not count', async () => {
    const edit = { version: V35, config: profile('default'), hosts: { w1: { installFlags: [SKIP] } } };
    expect(await (await onV1()).edit(edit).refusal({ scope: 'upgrade' })).toBe('cgroup-v1');
  });

  test('they cannot be taken from a host that runs with them', async () => {
    const file = {
      version: V35,
      config: profile('default'),
      hosts: { c1: {}, w1: { installFlags: [SKIP] } },
    };
    const world = (await World.running(file)).set('w1', {}, { cgroups });
    expect(await world.edit({ config: {} }).refusal()).toBe('cgroup-v1');
    expect(await world.edit({ ...file, hosts: { w1: { installFlags: [] } } }).refusal()).toBe('cgroup-v1');
  });

  test.each([
    ['openrc', undefined],
    ['systemd', 'cgroups'],
  ] as const)('a new %s host with none mounted gives %s', async (init, code) => {
    const { cgroups: none } = parseMachine(new Map([['cgroup-v1', '/sys/fs/cgroup/*/cgroup.procs\n']]), 0);
    const world = new World({ hosts: hosts('c1 w1'), version: init === 'openrc' ? V36 : V34 });
    expect(await world.set('w1', {}, { init, cgroups: none }).refusal()).toBe(code);
  });
});

describe('containerd’s drop-ins', () => {
  const dst = '/etc/k0s/containerd.d/mirror.toml';
  const OLD = 'version = 2\n[plugins."io.containerd.grpc.v1.cri".registry]\nconfig_path = "/etc/certs.d"\n';
  const NEW = 'version = 3\n[plugins."io.containerd.cri.v1.images".registry]\nconfig_path = "/etc/certs.d"\n';
  const listing = (data: string, at = dst) => ({ hosts: { w1: { files: [{ data, dst: at }] } } });
  async function withOld() {
    const world = new World({ hosts: hosts('c1 w1'), version: V35 }).edit(listing(OLD));
    return (await world.settle()).set('w1', { dropIns: { present: { [dst]: 'old' }, original: {} } });
  }

  test.each([
    [OLD, 'old'],
    ['version = 1', 'old'],
    ["[plugins.'io.containerd.grpc.v1.cri'.containerd]", 'old'],
    [`# was io.containerd.grpc.v1.cri\n${NEW}`, 'new'],
    ['[debug]\nlimit = 9223372036854775807', 'either'],
    ['version = ', 'broken'],
  ])('%j is %s', (text, format) => {
    expect(dropInFormat(text)).toBe(format);
  });

  test.each(['all', 'upgrade'] as const)('a new one is swapped in the host’s upgrade (%s)', async (scope) => {
    const plan = await (await withOld()).edit({ version: V36, ...listing(NEW) }).plan({ scope });
    expect(stepsOf(plan, 'place-files')).toEqual([]);
    expect(stepsOf(plan, 'change').at(-1)!.action.swap).toMatchObject({ binary: true, files: [dst] });
  });

  test('one that has left the file goes in the same change, unless an old original would come back', async () => {
    const world = (await withOld()).edit({ version: V36, ...listing(NEW, dst.replace('mirror', 'v3')) });
    expect(stepsOf(await world.plan(), 'change').at(-1)!.action.swap.removed).toEqual([dst]);
    world.set('w1', { originals: [dst], dropIns: { present: { [dst]: 'old' }, original: { [dst]: 'old' } } });
    expect(await world.refusal()).toBe('containerd-drop-in');
  });

  test.each([
    [V36, OLD, 'refuses the version 2 format'],
    [V36, `${OLD}# edited`, 'refuses the version 2 format'],
    [V36, '[', 'not valid TOML'],
    [V35, NEW, 'ignores the version 3 settings'],
  ])('%s with %j is refused: %s', async (version, data, message) => {
    await expect((await withOld()).edit({ version, ...listing(data) }).plan()).rejects.toThrow(message);
  });

  test('Autopilot cannot swap one', async () => {
    const world = (await withOld()).edit({ version: V36, ...listing(NEW) });
    expect(await world.refusal({ scope: 'upgrade', strategy: 'autopilot' })).toBe('not-for-autopilot');
  });

  test('none is staged in the directory that k0s watches', () => {
    expect(stagedPath(dst, 'a'.repeat(64), '/var/lib/k0s')).toMatch(/^\/etc\/k0s\/[^/]+$/);
  });
});

describe('a CA that is there before k0s', () => {
  const data = (...entries: string[]) => ({ data: { realPath: '/var/lib/k0s', entries } });
  const placed = (caCertificate: string) => ({ caCertificate, directories: data('pki') });
  const fresh = () => new World({ hosts: hosts('c1 c2 w1') }).set('c1', placed(OUR_CA));

  test('founds the cluster, if no controller has another', async () => {
    expect(await fresh().refusal()).toBeUndefined();
    expect(await fresh().set('c2', placed(OUR_CA)).refusal()).toBeUndefined();
    expect(await fresh().set('c2', placed(OTHER_CA)).refusal()).toBe('foreign-host');
  });

  test('does not where k0s has run with it, or a worker has joined', async () => {
    expect(
      await fresh()
        .set('c1', { directories: data('bin', 'pki') })
        .refusal(),
    ).toBe('controllers-lost');
    const joined = { caCertificate: OUR_CA, kubeletServer: 'https://10.0.1.1:6443' };
    expect(await fresh().set('w1', joined).refusal()).toBe('controllers-lost');
  });
});

describe('the pod range under dynamic configuration', () => {
  const range = { network: { podCIDR: '10.50.0.0/16' } };
  async function dynamic(version: string, config: object) {
    const world = await World.running({ hosts: hosts('c1'), version, config, k0s: { dynamicConfig: true } });
    world.live = { ...world.live, dynamicConfig: { spec: range } };
    return world.set('c1', { etcdVersion: '3.6.14' });
  }

  test.each(['all', 'upgrade'] as const)('must be in k0s.yaml for 1.37 (%s)', async (scope) => {
    expect(await (await dynamic(V35, {})).edit({ version: V36 }).refusal({ scope })).toBeUndefined();
    expect(await (await dynamic(V36, {})).edit({ version: V37 }).refusal({ scope })).toBe('pod-range');
    expect(await (await dynamic(V36, range)).edit({ version: V37 }).refusal({ scope })).toBeUndefined();
  });

  test('is not dropped from there by a later change', async () => {
    const world = await dynamic(V37, range);
    expect(await world.refusal()).toBeUndefined();
    expect(await world.edit({ config: { api: { k0sApiPort: 9444 } } }).refusal()).toBe('pod-range');
  });
});

test('a host with no nameserver is told of when it is to run pods on 1.37', async () => {
  const { lacksNameserver } = parseMachine(new Map([['no-nameserver', '']]), 0);
  const notices = async (version: string) => {
    const world = new World({ hosts: hosts('c1 w1 w2'), version });
    for (const name of ['c1', 'w1']) world.set(name, {}, { lacksNameserver });
    return (await world.plan()).notices.join();
  };
  expect(await notices(V37)).toContain('no nameserver on w1.');
  expect(await notices(V36)).not.toContain('nameserver');
});

test('a new cluster takes no worker of an older minor', async () => {
  const file = { hosts: { c1: {}, w1: { pool: 'old' } }, version: V36 };
  const refusal = (version: string) => new World({ ...file, pools: { old: { version } } }).refusal();
  expect(await refusal(V35)).toBe('version-skew');
  expect(await refusal('v1.36.1+k0s.0')).toBeUndefined();
});
