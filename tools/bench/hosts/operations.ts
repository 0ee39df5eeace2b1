import assert from 'node:assert/strict';
import * as engine from '@k0sway/engine';
import type { Sensitive } from '@k0sway/secrets';
import { openSandbox } from '@k0sway/testing';
import { trustHostKey } from '@k0sway/transport';
import { type Call, type Site, SIZES } from './site.js';

export interface Operation {
  name: string;
  /** What grows beside the workers. */
  input?: string;
  /** Too long to repeat. */
  once?: boolean;
  before?: (site: Site) => unknown;
  words: (site: Site) => string[];
  call: Call;
}

type Details = Partial<Omit<Operation, 'name' | 'words' | 'call'>> & { flags?: Operation['words'] };

function operation(name: string, call: Call, { flags, ...rest }: Details = {}): Operation {
  return { name, call, words: (site) => [...name.split(' '), ...(flags?.(site) ?? [])], ...rest };
}

const OBJECTS = `${SIZES.objects} objects`;
const BACKUP = `${SIZES.backupMegabytes} MB`;
const LIST = ['get', 'configmaps', '-o', 'json'];
const toFile = ({ out }: Site): string[] => ['--out', out];
const agreed = (): string[] => ['--yes'];

async function loseQuorum({ bed }: Site): Promise<void> {
  await Promise.all([bed.sandbox.rebuild('controller-2'), bed.sandbox.rebuild('controller-3')]);
  await bed.sh('controller-1', 'while k0s kubectl get --raw /readyz --request-timeout=3s; do sleep 1; done');
}

export const OPERATIONS: Operation[] = [
  operation('preflight', engine.preflight),
  operation('status', engine.status),
  operation('drift', engine.drift),
  operation('wait', engine.wait),
  operation('history', engine.history),
  operation(
    'kubeconfig',
    (cluster, options, { out }) => engine.saveKubeconfig(cluster, { ...options, out }),
    {
      flags: toFile,
    },
  ),
  operation('token create', engine.createToken, { flags: toFile }),
  operation('config status', engine.configStatus),
  operation(
    'config edit',
    async (cluster, options) => {
      const edit = async (text: Sensitive): Promise<Sensitive> => text.map((yaml) => `${yaml}# edited\n`);
      assert.ok((await engine.editConfig(cluster, { ...options, edit })).changed);
    },
    { before: ({ bed }) => (bed.env['EDITOR'] = "sed -i '$a# edited'") },
  ),
  operation(
    'kubectl',
    async (cluster, options) =>
      assert.equal((await engine.kubectl(cluster, { ...options, args: LIST })).exitCode, 0),
    { input: OBJECTS, flags: () => ['--', ...LIST] },
  ),
  operation(
    'logs',
    async (cluster, options, site) => {
      const lines = site.size('logLines');
      assert.equal((await engine.logs(cluster, { ...options, host: 'worker-1', lines })).lines.length, lines);
    },
    {
      input: `${SIZES.logLines} lines`,
      before: (site) => site.fillLog(),
      flags: (site) => ['worker-1', `--lines=${site.size('logLines')}`],
    },
  ),
  operation(
    'support-bundle',
    async (cluster, options, { out }) =>
      assert.deepEqual((await engine.supportBundle(cluster, { ...options, out })).missing, []),
    { flags: toFile },
  ),
  operation(
    'trust',
    ({ hosts }, { env }, { fingerprint }) =>
      trustHostKey(engine.hostNamed(hosts, 'worker-1').connection, fingerprint, { env }),
    { flags: ({ fingerprint }) => ['worker-1', '--fingerprint', fingerprint] },
  ),
  operation(
    'sandbox exec',
    async (_cluster, _options, { bed }) => (await openSandbox(bed.sandbox.dir)).exec('worker-1', 'true'),
    { flags: ({ bed }) => ['--dir', bed.sandbox.dir, 'worker-1', '--', 'true'] },
  ),
  operation('backup', (cluster, options, { out }) => engine.backup(cluster, { ...options, out }), {
    input: BACKUP,
    flags: toFile,
  }),
  operation('manifests apply', engine.applyManifests, {
    input: OBJECTS,
    once: true,
    before: (site) => site.editEveryObject(),
  }),
  operation('helm apply', engine.applyHelm, {
    input: `${SIZES.charts} chart`,
    once: true,
    before: (site) => site.editEveryChart(),
  }),
  operation('restart', engine.restart, { once: true, flags: agreed }),
  operation('reboot', engine.reboot, { once: true, flags: agreed }),
  operation(
    'recover',
    (cluster, options) =>
      engine.recover(cluster, { ...options, from: 'controller-1', allowDestructive: true }),
    { once: true, before: loseQuorum, flags: () => ['--from', 'controller-1', '--yes'] },
  ),
  operation('reset', engine.reset, { once: true, flags: agreed }),
  operation(
    'restore',
    async (cluster, options, { archive }) =>
      assert.ok((await engine.restore(cluster, { ...options, from: archive })).ready),
    { input: BACKUP, once: true, flags: ({ archive }) => [archive] },
  ),
];
