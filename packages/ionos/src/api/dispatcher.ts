import { createHash } from 'node:crypto';
import type { TLSSocket } from 'node:tls';
import { K0swayError } from '@k0sway/secrets';
import { buildConnector, type Dispatcher, EnvHttpProxyAgent, Pool } from 'undici';
import type { Access } from '../request/access.js';

const TIMEOUT_MS = 60_000;
const LARGEST_ANSWER_BYTES = 32 * 1024 * 1024;
const SHA1_DIGITS = 40;

export function openDispatcher({ fingerprint, proxy, noProxy }: Access): Dispatcher {
  // A pin takes the place of the chain. A resumed session would show no certificate to check.
  const tls = { rejectUnauthorized: !fingerprint, maxCachedSessions: 0 };
  return new EnvHttpProxyAgent({
    httpProxy: '',
    httpsProxy: proxy,
    noProxy,
    connect: buildConnector(tls),
    requestTls: tls,
    // Direct and tunnelled connections both pass through here.
    factory(origin, options: Pool.Options) {
      const connect = options.connect as buildConnector.connector;
      return new Pool(origin, {
        ...options,
        connect: fingerprint ? pinned(connect, fingerprint) : connect,
      });
    },
    headersTimeout: TIMEOUT_MS,
    bodyTimeout: TIMEOUT_MS,
    maxResponseSize: LARGEST_ANSWER_BYTES,
  });
}

/** The HTTP client gets the socket only after the check, so nothing can be written before it. */
function pinned(connect: buildConnector.connector, fingerprint: string): buildConnector.connector {
  return (target, done) =>
    connect(target, (error, socket) => {
      if (error) return done(error, null);
      const found = createHash(fingerprint.length === SHA1_DIGITS ? 'sha1' : 'sha256')
        .update((socket as TLSSocket).getPeerX509Certificate()?.raw ?? '')
        .digest('hex');
      if (found === fingerprint) return done(null, socket);
      socket.destroy();
      const message = `The certificate of ${target.hostname} has the fingerprint ${found}, not ${fingerprint}.`;
      const hint =
        'No credentials were sent to it. If the certificate was renewed, verify the new one and pin that.';
      return done(new K0swayError('ionos-fingerprint-mismatch', message, { hint }), null);
    });
}
