import { randomUUID } from 'node:crypto';
import { isController } from '@k0sway/config';
import { isK0swayError, type MaybeSensitive } from '@k0sway/secrets';
import pRetry from 'p-retry';
import { stagedPath } from '../../artifacts/destinations.js';
import type { Target } from '../../declare/declaration.js';
import { peerAddress } from '../../declare/endpoints.js';
import { ETCD_PEER_PORT } from '../../declare/k0s-config.js';
import { changesApiPort } from '../../declare/roster.js';
import { scriptText } from '../../host/scripts.js';
import type { Sections } from '../../host/sections.js';
import { withPort } from '../../host/select.js';
import { tokenPlaceholder } from '../../host/token-placeholder.js';
import { assignments, type Variables } from '../../host/variables.js';
import { RECORD_PATH } from '../../observe/record.js';
import { currentVersion, sqlitePath } from '../../observe/state.js';
import { crossesEtcdMinor, presentEtcdMinor } from '../../plan/etcd-versions.js';
import { installVariables, type Run, type StepOf } from '../context.js';
import { stagedPathOf } from '../deliver.js';
import { healthVariables, unhealthy } from '../health.js';
import { binaryFile, configText, environmentText, filesNamed, unitArguments } from '../host-files.js';
import { takeTurn } from '../turn.js';
import { announceApiPort } from './api-endpoints.js';
import { runHooks } from './hooks.js';
import { mendsProfile, noteDoubt, withSettingsTaken } from './worker-profiles.js';

/** What the transaction reports, as an error's code and its first words. */
const FAILURES: Readonly<Record<string, readonly [string, string]>> = {
  untouched: ['change-failed', 'nothing was changed'],
  'rolled-back': ['rolled-back', 'the change was rolled back'],
  kept: ['not-rolled-back', "the new version stays, as etcd's data may have moved on to it"],
  stuck: ['rollback-failed', 'the previous files are back, but k0s is not healthy with them either'],
};

type Swapping = Pick<StepOf<'change'>['action'], 'swap' | 'undo' | 'extra'>;

export async function change(run: Run, step: StepOf<'change'>): Promise<void> {
  const target = run.target(step.host);
  const { swap, extra } = step.action;
  const upgrades = !extra && currentVersion(target.facts) !== target.binary.version;
  if (upgrades) await runHooks(run.session, target.host, 'upgrade', 'before');
  const restart = async (): Promise<void> => {
    run.progress(step, 'restarting');
    if (extra === 'before') return moveAhead(run, target, swap.server);
    if (swap.profile) await noteDoubt(run, target, swap);
    await swapAndRestart(run, target, step.action);
    if (swap.config && changesApiPort(target)) await announceApiPort(run, target);
  };
  const movesFirst = swap.binary && !isController(target.host.role);
  await takeTurn(run, step, restart, () => moveAhead(run, target, movesFirst ? swap.server : undefined));
  if (upgrades) await runHooks(run.session, target.host, 'upgrade', 'after');
}

/** A kubelet confirms evictions to its server, which may be gone. So it moves first, on the k0s that it has. */
async function moveAhead(run: Run, target: Target, server: string | undefined): Promise<void> {
  const { facts } = target;
  if (!server || !facts.binary) return;
  const { version, sha256 } = facts.binary;
  const asItIs = { ...target, binary: { version, sha256 }, record: facts.record ?? target.record };
  await swapAndRestart(run, asItIs, { swap: { server }, undo: 'files' });
  // The host's later steps must not write the old endpoint back.
  run.record(target, (record) => withSettingsTaken(run, record, { server }));
}

export async function swapAndRestart(run: Run, target: Target, swapping: Swapping): Promise<void> {
  const sections = await transact(run, target, programOf(run, target, swapping));
  noteDatastoreCopies(run, target, sections);
  const [code, lead] = FAILURES[sections.get('outcome') ?? ''] ?? [];
  if (code && lead) throw unhealthy(code, target, lead, sections);
}

export async function awaitTransaction(run: Run, { host }: StepOf<'await-transaction'>): Promise<void> {
  const target = run.target(host);
  const sections = await transact(run, target, { PROGRAM: '', ID: '' });
  noteDatastoreCopies(run, target, sections);
  const [, lead] = FAILURES[sections.get('outcome') ?? ''] ?? [];
  if (lead) run.session.emit({ type: 'notice', message: `${host}: an earlier change failed: ${lead}.` });
}

function noteDatastoreCopies({ session }: Run, { host }: Target, sections: Sections): void {
  const copies = {
    'datastore-copy': 'the datastore as it was before the change',
    'replaced-datastore': 'the datastore as the failed version left it',
  };
  for (const [section, what] of Object.entries(copies)) {
    const path = sections.get(section);
    if (path) session.emit({ type: 'notice', message: `${host.name}: ${what} is kept in ${path}.` });
  }
}

/** It is never interrupted: the host would go on without us, and we would only lose its report. */
function transact(run: Run, target: Target, program: Variables): Promise<Sections> {
  const patience = 2 * Math.ceil(run.session.cluster.options.startTimeoutMs / 1000) + 600;
  const variables = { ...installVariables(target), ...program, PATIENCE: patience };
  const timeoutMs = (patience + 60) * 1000;
  return pRetry(
    async (attempt) => {
      const again = attempt > 1 ? { PROGRAM: '' } : {};
      const output = await run.shell(target).run('transact', { ...variables, ...again }, { timeoutMs });
      return output.sections;
    },
    {
      retries: 5,
      minTimeout: 250,
      shouldRetry: ({ error }) =>
        isK0swayError(error) && ['connection-lost', 'unreachable'].includes(error.code),
    },
  );
}

function programOf(run: Run, target: Target, { swap, undo, extra }: Swapping): Variables {
  const { facts, install, binary } = target;
  const { dataDir } = install.paths;
  const beside = (path: string): string => stagedPath(path, undefined, dataDir);
  const placeholder = tokenPlaceholder(binary.version);
  const texts: [string, MaybeSensitive][] = [
    [RECORD_PATH, run.record(target, (record) => withSettingsTaken(run, record, swap))],
    ...(swap.config ? configText(target) : []),
    ...(swap.service ? environmentText(target) : []),
  ];
  // The unit may name a token file for the first time, and one release needs it in a form of its own.
  if (install.flags['token-file'] && (swap.service || swap.binary))
    texts.push([install.paths.token, placeholder]);

  const newBinary = swap.binary ? binaryFile(target) : undefined;
  const kubeconfig = `${dataDir}/kubelet.conf`;
  const unit =
    facts.machine.init === 'openrc'
      ? `/etc/init.d/${install.service}`
      : `/etc/systemd/system/${install.service}.service`;
  const delivered = filesNamed(target, swap.files ?? []);
  if (newBinary) delivered.unshift(newBinary);
  const written = texts.map(([path]) => path);
  if (swap.server) written.push(kubeconfig);
  if (swap.service) written.push(unit);
  const swaps = [
    ...delivered.map((file) => [stagedPathOf(target, file), file.destination]),
    ...written.map((path) => [beside(path), path]),
    ...(swap.removed ?? []).map((path) => [`${beside(path)}-gone`, path]),
  ];
  const peers = [...run.controllers].filter((controller) => controller !== target);
  const id = randomUUID();
  const inputs = {
    ...installVariables(target),
    ...healthVariables(run, target, 'again'),
    ...(mendsProfile(target, swap) && { CHECKS: 'api' }),
    ID: id,
    SWAPS: swaps.flat(),
    SWAPS_FILES: Boolean(swap.service || swap.files?.length),
    INSTALL_ARGUMENTS: swap.service && unitArguments(target),
    PREVIOUS_VERSION: extra === 'after' ? binary.version : (facts.binary?.version ?? currentVersion(facts)),
    UNDO: undo,
    DATASTORE: sqlitePath(facts) ?? `${dataDir}/etcd/member`,
    ONE_WAY: crossesEtcdMinor(target),
    ETCD_MINOR: `3.${presentEtcdMinor(target)}`,
    ETCD_PEERS: peers.map((peer) => `https://${withPort(peerAddress(peer), ETCD_PEER_PORT)}`).join(' '),
  };
  return {
    ID: id,
    PROGRAM: assignments(inputs) + scriptText('transaction'),
    TEXTS: texts.flatMap(([path, content]) => [beside(path), content]),
    SERVER: swap.server,
    STAGED_KUBECONFIG: beside(kubeconfig),
  };
}
