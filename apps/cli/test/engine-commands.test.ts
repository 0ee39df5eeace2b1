import { writeFileSync } from 'node:fs';
import * as engine from '@k0sway/engine';
import { Sensitive } from '@k0sway/secrets';
import { beforeEach, expect, it, vi } from 'vitest';
import { enterScratch, k0sway } from './support.js';

// Only the wiring is under test here. The scenarios in apps/e2e run these commands on hosts.
vi.mock('@k0sway/engine');

const report = { changed: true, hosts: [], steps: [], stacks: [], notices: [] };
const step = {
  id: 'a',
  host: 'c1',
  title: 'Record',
  action: { kind: 'record' },
  harm: 'none',
  differences: [],
};
const plan = {
  format: 1,
  fingerprint: 'abc',
  hosts: [],
  steps: [step],
  notices: [],
} as unknown as engine.Plan;

beforeEach(async () => {
  vi.resetAllMocks();
  enterScratch();
  writeFileSync('k0sway.yaml', (await k0sway('init', ['127.0.0.1:1'])).stdout);
  vi.mocked(engine.apply).mockResolvedValue(report);
  vi.mocked(engine.plan).mockResolvedValue(plan);
});

it("passes k0sctl's flags on", async () => {
  await k0sway(
    'apply',
    '--no-wait --no-drain --concurrency 3 --evict-taint a=b:NoSchedule --disable-downgrade-check --force'.split(
      ' ',
    ),
  );
  expect(vi.mocked(engine.apply).mock.lastCall).toMatchObject([
    {
      options: {
        wait: { enabled: false },
        drain: { enabled: false },
        concurrency: { limit: 3 },
        evictTaint: { key: 'a', effect: 'NoSchedule' },
      },
    },
    { allowDowngrade: true, allowDestructive: false },
  ]);
});

it('only plans under --dry-run', async () => {
  const { stdout } = await k0sway('upgrade', ['--dry-run']);
  expect(stdout).toContain('Plan: 1 step on 1 host.');
  expect(vi.mocked(engine.plan).mock.lastCall?.[1]).toMatchObject({ scope: 'upgrade' });
  expect(engine.apply).not.toHaveBeenCalled();
});

it('applies a saved plan to the hosts that it was made for', async () => {
  expect((await k0sway('plan', ['--check', '--host', 'c1', '--out', 'plan.json'])).exit).toBe(3);
  await k0sway('apply', ['--plan', 'plan.json', '--yes']);
  expect(vi.mocked(engine.apply).mock.lastCall?.[1]).toMatchObject({
    savedPlan: { fingerprint: 'abc' },
    hosts: ['c1'],
    allowDestructive: true,
  });
});

it('exits with 3 when the cluster does not become ready', async () => {
  vi.mocked(engine.apply).mockResolvedValue({ ...report, ready: false });
  expect((await k0sway('apply')).exit).toBe(3);
});

it.each([
  [[], 4],
  [['--yes'], 0],
  [['--force'], 0],
])('resets with no terminal and %j: exit %i', async (argv, exit) => {
  vi.mocked(engine.reset).mockImplementation((_cluster, options) =>
    options!.confirm!(plan).then(() => report),
  );
  expect((await k0sway('reset', argv)).exit).toBe(exit);
});

it('prints a kubeconfig for `--out -`', async () => {
  vi.mocked(engine.fetchKubeconfig).mockResolvedValue({
    kubeconfig: new Sensitive('key: abc\n'),
    sha256: '',
    server: '',
  });
  expect((await k0sway('kubeconfig', ['--out', '-'])).stdout).toBe('key: abc\n');
});

it('keeps the status of the other hosts when one fails', async () => {
  const hosts = [{ name: 'w1', error: { code: 'unreachable', message: 'No route.' } }, { name: 'w2' }];
  vi.mocked(engine.status).mockResolvedValue({
    reachable: false,
    hosts,
    releases: [],
  } as unknown as engine.Status);
  const { exit, stdout } = await k0sway('status', ['--json']);
  expect([exit, JSON.parse(stdout)]).toMatchObject([1, { hosts, error: { code: 'unreachable' } }]);
});

it.each([
  ['kubeconfig', []],
  ['kubeconfig', ['--out', '-']],
  ['kubeconfig', ['--out', 'file', '--address', 'example']],
  ['token:create', ['--out', '-']],
  ['apply', ['--plan', 'k0sway.yaml']],
  ['apply', ['--evict-taint', 'a']],
  ['apply', ['--restore-from', 'file', '--dry-run']],
] as const)('refuses %s %j as bad usage', async (id, argv) => {
  const { exit, stdout } = await k0sway(id, [...argv, '--json']);
  expect([exit, Object.keys(JSON.parse(stdout))]).toEqual([2, ['error']]);
});
