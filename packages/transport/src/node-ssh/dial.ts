import { earlyClose, transportError } from '../errors.js';
import type { Context } from '../ssh/context.js';
import { withKnownKeyType } from '../ssh/key-types.js';
import type { Route } from '../ssh/router.js';
import { Deadline } from '../support/abort.js';
import { Credentials } from './credentials.js';
import type { Keyring } from './keyring.js';
import { logIn, type Session } from './login.js';
import { dialDirect, dialProgram, dialThrough, type Wire } from './socket.js';

export interface Destination extends Route {
  bastion: { session(): Promise<Session> } | undefined;
  keyring: Keyring;
  context: Context;
}

/** Opens one connection, which lasts until it drops or `closed` aborts. */
export function dial(destination: Destination, closed: AbortSignal): Promise<Session> {
  const { target, context } = destination;
  return withKnownKeyType(target, context, (algorithms) => dialOnce(destination, algorithms, closed));
}

async function dialOnce(
  destination: Destination,
  algorithms: string[],
  closed: AbortSignal,
): Promise<Session> {
  const { target, via, identities, bastion, keyring, context } = destination;
  const { label, proxyCommand, connectTimeoutSeconds } = target;
  const carrier = await bastion?.session();
  const life = new Deadline();
  const ended = AbortSignal.any([closed, ...(carrier ? [carrier.lost] : [])]);
  const end = (): void => life.abort(ended.reason);
  ended.addEventListener('abort', end);
  life.signal.addEventListener('abort', () => ended.removeEventListener('abort', end));
  const startClock = (): void => {
    ended.throwIfAborted();
    life.set(connectTimeoutSeconds * 1000, () =>
      transportError('unreachable', `${label} did not answer in ${connectTimeoutSeconds} s`),
    );
  };

  const places = [await context.endpoint(target).enter()];
  try {
    startClock();
    const began = performance.now();
    let wire: Wire;
    if (carrier && via) wire = await dialThrough(carrier.client, via.target.label, target, life.signal);
    else if (proxyCommand) wire = await dialProgram(proxyCommand, context.env);
    else wire = await dialDirect(target, life.signal);
    const hangUp = (): void => void wire.stream.destroy();
    wire.stream.on('error', () => undefined);
    if (life.signal.aborted) hangUp();
    life.signal.addEventListener('abort', hangUp);

    life.clear();
    places.push(await context.handshakes.enter());
    startClock();
    if (wire.stream.destroyed) throw earlyClose(label);
    const credentials = new Credentials(target, identities, keyring);
    const session = await logIn({ target, wire, credentials, algorithms, context, life });
    context.debug(label, `logged in as ${target.user} in ${Math.round(performance.now() - began)} ms`);
    return session;
  } catch (error) {
    life.abort(error);
    throw error;
  } finally {
    for (const leave of places) leave();
  }
}
