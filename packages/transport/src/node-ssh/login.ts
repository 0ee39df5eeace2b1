import { isK0swayError, messageOf } from '@k0sway/secrets';
import { NodeSSH } from 'node-ssh';
import type { Algorithms, AnyAuthMethod, Client } from 'ssh2';
import { connectionLost, earlyClose, excerpt, transportError } from '../errors.js';
import { allowedAlgorithms } from '../ssh/algorithms.js';
import type { Context } from '../ssh/context.js';
import { verifyHostKey } from '../ssh/host-key.js';
import { AUTHENTICATION_SECONDS, type Target } from '../ssh/target.js';
import { type Deadline, orAbort } from '../support/abort.js';
import { Channels } from './channels.js';
import type { Credentials } from './credentials.js';
import { signAtOnce } from './shortcuts.js';
import type { Wire } from './socket.js';

export interface Session {
  client: Client;
  channels: Channels;
  /** Aborts when the connection ends, for whatever reason. */
  lost: AbortSignal;
  end(): void;
}

interface Login {
  target: Target;
  wire: Wire;
  credentials: Credentials;
  algorithms: string[];
  context: Context;
  /** Aborting it ends the connection, during the login or after it. */
  life: Deadline;
}

export async function logIn({
  target,
  wire,
  credentials,
  algorithms,
  context,
  life,
}: Login): Promise<Session> {
  const { label, user, settings } = target;
  let stage: 'handshake' | 'login' | 'ready' = 'handshake';
  let allowedMethods: string[] | null = null;

  const rejected = (detail = ''): Error => {
    const tried = credentials.tried.join(', ') || 'nothing, as there is no key, agent or password';
    const accepts = allowedMethods ? ` The server takes: ${excerpt(allowedMethods.join(', '))}.` : '';
    return transportError(
      'login-failed',
      `${label} refused the login of ${user}${detail}. Tried ${tried}.${accepts}`,
    );
  };
  const fail = (error: unknown): void => {
    const cause = excerpt(messageOf(error));
    if (isK0swayError(error)) life.abort(error);
    else if (stage === 'handshake') life.abort(handshakeFailure(label, cause, wire));
    else if (stage === 'login' && /authentication failures/i.test(cause))
      life.abort(rejected(' after too many tries'));
    else life.abort(connectionLost(label, cause));
  };
  const authenticate = async (allowed: string[] | null): Promise<AnyAuthMethod> => {
    stage = 'login';
    allowedMethods = allowed;
    life.clear();
    const method = target.scan ? undefined : await credentials.next(allowed);
    if (!method) throw rejected();
    life.set(AUTHENTICATION_SECONDS * 1000, () =>
      rejected(` by not answering in ${AUTHENTICATION_SECONDS} s`),
    );
    return method;
  };

  const ssh = new NodeSSH();
  const ready = ssh.connect({
    sock: wire.stream,
    username: user,
    readyTimeout: 0,
    keepaliveInterval: target.keepaliveSeconds * 1000,
    keepaliveCountMax: target.keepaliveCount,
    algorithms: {
      serverHostKey: algorithms.filter(
        (name) => allowedAlgorithms('hostkeyalgorithms', settings).includes(name) || target.scan,
      ),
      kex: allowedAlgorithms('kexalgorithms', settings),
      cipher: allowedAlgorithms('ciphers', settings),
      hmac: allowedAlgorithms('macs', settings),
    } as Algorithms,
    hostVerifier: (key: Buffer) => {
      try {
        verifyHostKey(target, key.toString('base64'), context);
        return true;
      } catch (error) {
        life.abort(error);
        return false;
      }
    },
    authHandler: (allowed, _partial, next) =>
      void authenticate(allowed)
        .then(next)
        .catch((error: unknown) => life.abort(error)),
  });
  const client = ssh.connection as Client;
  signAtOnce(client);
  // These stay for the life of the connection: an error with no listener would end the process.
  client.on('error', (error) => error.level === 'agent' || fail(error));
  client.on('end', () => fail('the host closed it')).on('close', () => fail('the host closed it'));

  // node-ssh rejects on any error, even that of one agent key, while the login goes on.
  ready.catch(() => undefined);
  await orAbort(new Promise<void>((resolve) => client.once('ready', resolve)), life.signal);
  life.clear();
  stage = 'ready';
  return { client, channels: new Channels(client), lost: life.signal, end: () => fail('it was closed') };
}

function handshakeFailure(label: string, cause: string, wire: Wire): Error {
  const complaint = excerpt(wire.complaint?.() ?? '');
  if (complaint) return transportError('unreachable', `The ProxyCommand for ${label} failed: ${complaint}`);
  if (/before handshake|ECONNRESET|EPIPE|host closed/.test(cause)) return earlyClose(label);
  return transportError('unreachable', `The SSH handshake with ${label} failed: ${cause}`, {
    hint: 'Check that this port is SSH. For algorithms that only OpenSSH has, use openSSH for this host.',
    details: { noSuchHostKey: cause.includes('no matching host key') },
  });
}
