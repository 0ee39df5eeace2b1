import { expect, it } from 'vitest';
import { allowCgroupV1, type ClusterSpec } from '../src/sandbox/cgroup-v1.js';

const specOf = (version: string): ClusterSpec => ({
  hosts: [{ role: 'controller' }, { role: 'worker', installFlags: ['--debug'] }],
  k0s: { version, config: { spec: { workerProfiles: [{ name: 'small', values: { maxPods: 9 } }] } } },
});

it('adds nothing before 1.35, or on cgroup v2', () => {
  expect(allowCgroupV1(specOf('v1.34.3+k0s.0'), true)).toEqual(specOf('v1.34.3+k0s.0'));
  expect(allowCgroupV1(specOf('v1.36.3+k0s.2'), false)).toEqual(specOf('v1.36.3+k0s.2'));
});

it('covers each profile and each host that runs pods, once, in a copy', () => {
  const spec = specOf('v1.35.5+k0s.0');

  const allowed = allowCgroupV1(allowCgroupV1(spec, true), true);

  expect(allowed.hosts.map(({ installFlags }) => installFlags)).toEqual([
    undefined,
    ['--debug', '--ignore-pre-flight-checks'],
  ]);
  expect(allowed.k0s?.config?.spec?.workerProfiles).toEqual([
    { name: 'small', values: { failCgroupV1: false, maxPods: 9 } },
    { name: 'default', values: { failCgroupV1: false } },
  ]);
  expect(spec).toEqual(specOf('v1.35.5+k0s.0'));
});

it('tells the kubelet itself when the file has no configuration', () => {
  const { hosts } = allowCgroupV1<ClusterSpec>(
    { hosts: [{ role: 'single' }, { role: 'worker', installFlags: ['--kubelet-extra-args "--v=2"'] }] },
    true,
  );

  expect(hosts.map(({ installFlags }) => installFlags)).toEqual([
    ['--ignore-pre-flight-checks', '--kubelet-extra-args=--fail-cgroupv1=false'],
    ['--kubelet-extra-args "--fail-cgroupv1=false --v=2"', '--ignore-pre-flight-checks'],
  ]);
});
