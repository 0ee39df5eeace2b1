import type { Host } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';
import pMap from 'p-map';
import { asError } from '../errors.js';
import type { Session } from '../session.js';
import type { UnreachableHost } from './facts.js';
import { probe, type Probed } from './probe.js';

/** A probe is light, and a dead host must not keep the others waiting for its place. */
const PROBES_AT_ONCE = 200;
/** More probes than this can themselves stall an API server that shares their hardware, so it gets a second look. */
const CROWD = 20;

/** The hosts that are not worth a long wait. They then count as unreachable. */
export interface Sparing {
  /** How long after the latest answer. */
  afterMs: number;
  spares: (host: Host, answered: readonly Probed[]) => boolean;
}

export interface Probing {
  /** The controller that answers for the cluster too. */
  reporter?: Host;
  details?: boolean;
  sparing?: Sparing;
}

type Answer = Probed | UnreachableHost;

/** Probes the hosts side by side. The answers keep the hosts' order. */
export async function probeHosts(
  session: Session,
  hosts: readonly Host[],
  { reporter, details, sparing }: Probing,
): Promise<{ probed: Probed[]; unreachable: UnreachableHost[] }> {
  const ask = async (host: Host, signal: AbortSignal): Promise<Answer> => {
    try {
      return await probe({ ...session, signal }, host, { reports: host === reporter, details });
    } catch (thrown) {
      session.signal.throwIfAborted();
      const error = signal.aborted ? tooSlow(host) : asError(thrown);
      if (error.kind !== 'failed') throw thrown;
      return { host, error };
    }
  };
  const first = await gather(hosts, ask, session.signal, sparing);
  const answers = await pMap(first, (answer) =>
    hosts.length > CROWD && runsUnreadyApi(answer) ? ask(answer.host, session.signal) : answer,
  );
  return {
    probed: answers.filter((answer) => 'facts' in answer),
    unreachable: answers.filter((answer) => 'error' in answer),
  };
}

/** Calls off the hosts that are left, once all of them can be spared and none has answered for a while. */
async function gather(
  hosts: readonly Host[],
  ask: (host: Host, signal: AbortSignal) => Promise<Answer>,
  interrupted: AbortSignal,
  sparing: Sparing | undefined,
): Promise<Answer[]> {
  const [awaited, answered, enough] = [new Set(hosts), [] as Probed[], new AbortController()];
  const signal = AbortSignal.any([interrupted, enough.signal]);
  const silence = setTimeout(() => {
    if (sparing && [...awaited].every((host) => sparing.spares(host, answered))) enough.abort();
  }, sparing?.afterMs);
  const visit = async (host: Host): Promise<Answer> => {
    const answer = await ask(host, signal);
    awaited.delete(host);
    if ('facts' in answer) answered.push(answer);
    silence.refresh();
    return answer;
  };
  return pMap(hosts, visit, { concurrency: PROBES_AT_ONCE }).finally(() => clearTimeout(silence));
}

function runsUnreadyApi(answer: Answer): boolean {
  if (!('facts' in answer)) return false;
  const { unit, process, apiReady } = answer.facts;
  return unit?.service === 'k0scontroller' && process !== undefined && !apiReady;
}

function tooSlow({ name }: Host): K0swayError {
  return new K0swayError('unreachable', `${name}: it had not answered long after the others.`, {
    host: name,
  });
}
