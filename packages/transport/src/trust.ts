import { join } from 'node:path';
import { isK0swayError } from '@k0sway/secrets';
import type { Connection } from './connection.js';
import { transportError } from './errors.js';
import { Context, type ConnectorOptions } from './ssh/context.js';
import { refuseHostKey } from './ssh/host-key.js';
import { HOST_KEY_ALGORITHMS } from './ssh/key-types.js';
import { fingerprintOf, isFingerprint, KnownHostsFile } from './ssh/known-hosts.js';
import { type Route, Router } from './ssh/router.js';
import { retryEarlyCloses } from './support/retry.js';

export interface TrustedHostKey {
  address: string;
  fingerprint: string;
  file: string;
}

/** Replaces the host's known_hosts entries, if it now presents a key with this SHA256 fingerprint. */
export async function trustHostKey(
  connection: Connection,
  fingerprint: string,
  options: ConnectorOptions & { signal?: AbortSignal } = {},
): Promise<TrustedHostKey> {
  if (!isFingerprint(fingerprint)) {
    throw transportError('invalid-connection', `${JSON.stringify(fingerprint)} is not a SHA256 fingerprint`, {
      hint: 'On the host, `ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key.pub` prints one.',
    });
  }
  if (connection.type === 'local') throw transportError('invalid-connection', 'A local host has no host key');
  if (connection.type === 'ssh' && connection.hostKey) {
    throw transportError('invalid-connection', `The key of ${connection.address} is pinned`, {
      hint: "Change the host's hostKey setting.",
    });
  }
  const context = new Context(options);
  const router = new Router(context);
  try {
    const route = await router.route(connection);
    const { target } = route;
    const [file] = target.userKnownHosts;
    if (!file) throw transportError('invalid-connection', `${target.label} has no known_hosts file`);
    const key = await findKey(router, route, fingerprint, options.signal ?? new AbortController().signal);
    if (context.knownKeys(target, '@revoked').includes(key)) {
      throw refuseHostKey('host-key-revoked', target, fingerprint);
    }
    await context.knownHosts(file).replace(target.hostKeyName, key, target.hashKnownHosts);
    const trusted = { address: target.label, fingerprint, file };
    context.emit({ type: 'host-key-recorded', ...trusted });
    return trusted;
  } finally {
    await router.close();
  }
}

/** Has each type of key recorded in a scratch file. No credential is offered to the unproven host. */
async function findKey(
  router: Router,
  route: Route,
  fingerprint: string,
  signal: AbortSignal,
): Promise<string> {
  const presented: string[] = [];
  let failure: unknown;
  for (const [type, algorithms] of Object.entries(HOST_KEY_ALGORITHMS)) {
    const scratch = join(router.context.scratch.path, type);
    const link = await router.link({
      ...route,
      target: { ...route.target, scan: { algorithms, file: scratch } },
    });
    try {
      await retryEarlyCloses(() => link.connect(), signal);
    } catch (error) {
      failure = error;
    } finally {
      await link.close();
    }
    const [key] = new KnownHostsFile(scratch).keys(route.target.hostKeyName);
    if (key && fingerprintOf(key) === fingerprint) return key;
    if (key) presented.push(fingerprintOf(key));
    else if (!(isK0swayError(failure) && failure.details?.noSuchHostKey)) throw failure;
  }
  if (presented.length === 0) throw failure;
  const message = `${route.target.label} presents ${presented.join(', ')}, not ${fingerprint}`;
  throw transportError('host-key-changed', message, {
    kind: 'refused',
    hint: "Compare the fingerprint with the one on the host's console. Nothing was changed.",
    details: { presented },
  });
}
