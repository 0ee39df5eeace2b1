import { gunzipSync, gzipSync } from 'node:zlib';
import { K0swayError, Sensitive } from '@k0sway/secrets';
import { parse } from 'yaml';
import * as z from 'zod';
import { LIMITS } from '../yaml/limits.js';
import { writeYaml } from '../yaml/write.js';

export interface JoinToken {
  role: 'controller' | 'worker';
  server: string;
  /** PEM text. */
  caCertificate: string;
  /** The bootstrap token, `<id>.<secret>`. */
  token: Sensitive;
}

const USERS = { controller: 'controller-bootstrap', worker: 'kubelet-bootstrap' } as const;

const cluster = z.object({
  cluster: z.object({ server: z.string(), 'certificate-authority-data': z.string() }),
});
const user = z.object({ name: z.enum(USERS), user: z.object({ token: z.string() }) });
const kubeconfigSchema = z.object({ clusters: z.tuple([cluster], cluster), users: z.tuple([user], user) });

/** A k0s join token is a kubeconfig, gzipped, in base64. */
export function encodeJoinToken({ role, server, caCertificate, token }: JoinToken): Sensitive {
  const authority = Buffer.from(caCertificate).toString('base64');
  const kubeconfig = writeYaml({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'k0s', cluster: { server, 'certificate-authority-data': authority } }],
    contexts: [{ name: 'k0s', context: { cluster: 'k0s', user: USERS[role] } }],
    'current-context': 'k0s',
    users: [{ name: USERS[role], user: { token } }],
  });
  return new Sensitive(gzipSync(kubeconfig).toString('base64'));
}

export function decodeJoinToken(encoded: Sensitive): JoinToken {
  try {
    const text = gunzipSync(Buffer.from(encoded.reveal(), 'base64'), { maxOutputLength: LIMITS.bytes });
    const { clusters, users } = kubeconfigSchema.parse(parse(text.toString(), { logLevel: 'error' }));
    return {
      role: users[0].name === USERS.controller ? 'controller' : 'worker',
      server: clusters[0].cluster.server,
      caCertificate: Buffer.from(clusters[0].cluster['certificate-authority-data'], 'base64').toString(),
      token: new Sensitive(users[0].user.token),
    };
  } catch {
    // The cause is left out: a parser's error quotes its input.
    throw new K0swayError('invalid-join-token', 'This is not a k0s join token', {
      kind: 'usage',
      hint: 'Give the whole output of `k0s token create`.',
    });
  }
}
