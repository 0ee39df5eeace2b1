import { setTimeout as sleep } from 'node:timers/promises';
import { K0swayError } from '@k0sway/secrets';
import type { Target } from '../../declare/declaration.js';
import { PATHS } from '../../kube/paths.js';
import type { HostRecord } from '../../observe/record.js';
import type { Swap } from '../../plan/step.js';
import { minorOf } from '../../plan/versions.js';
import type { Run, StepOf } from '../context.js';
import { pollUntilClear } from '../poll.js';
import { recordAsItStands, writeRecord } from '../records.js';

/** A lease that was not given up lapses after a minute. */
const PATIENCE_MS = 120_000;
const WRITING_MS = 2_000;

interface Lease {
  spec?: { holderIdentity?: string; renewTime?: string };
}

/**
 * One controller holds a lease and writes the profiles, in a spelling of its own. All have the new configuration by
 * now, so a holder that is seen alive has written it.
 */
export async function awaitProfiles(run: Run, step: StepOf<'await-profiles'>): Promise<void> {
  const minor = Math.max(...[...run.controllers].map(({ binary }) => minorOf(binary.version) ?? 0));
  const name = `k0s-worker-config-1.${minor}`;
  const read = (): Promise<Lease | undefined> => run.api.get(`${PATHS.leases('kube-node-lease')}/${name}`);
  // With no lease there are no older profiles of this version, and a worker waits for the first by itself.
  const first = await read();
  if (!first) return;

  const obstacle = async (): Promise<string | undefined> => {
    const { holderIdentity, renewTime } = (await read())?.spec ?? {};
    const alive = holderIdentity && renewTime !== first.spec?.renewTime;
    return alive ? undefined : `no controller has renewed the lease ${name}`;
  };
  await pollUntilClear(obstacle, {
    timeoutMs: PATIENCE_MS,
    signal: run.signal,
    onReason: (reason) => run.progress(step, reason),
    failure: (reason) =>
      new K0swayError('profiles-not-published', `${reason}, so no worker was restarted.`, {
        hint: '`k0sway logs` shows what the controllers say. Then run the command again.',
      }),
  });
  await sleep(WRITING_MS, undefined, { signal: run.signal });
}

/** The record of a host that has restarted with the swap. */
export function withSettingsTaken(
  { declaration }: Run,
  record: HostRecord,
  { server, profile }: Swap,
): HostRecord {
  if (!server && !profile) return record;
  const { endpoint, profiles } = declaration.workers.wanted;
  const taken = { ...(server && { endpoint }), ...(profile && { profiles, inDoubt: undefined }) };
  return { ...record, workerSettings: { ...record.workerSettings, ...taken } };
}

/** Before a restart for a new profile, so that a file that is put back after a failure restarts the host again. */
export async function noteDoubt(
  run: Run,
  target: Target,
  { binary, service, config, files }: Swap,
): Promise<void> {
  const swapsMore = binary || service || config || files?.length;
  const record = swapsMore ? recordAsItStands(target) : run.recordOf(target);
  await writeRecord(run, target, { ...record, workerSettings: { ...record.workerSettings, inDoubt: true } });
}

/** A controller's kubelet may fail on a bad profile for as long as this change has not published a better one. */
export function mendsProfile({ facts }: Target, { config, profile }: Swap): boolean {
  return Boolean(facts.record?.workerSettings?.inDoubt && config && !profile);
}
