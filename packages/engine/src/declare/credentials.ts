import { type Credentials, writeYaml } from '@k0sway/config';
import { Sensitive } from '@k0sway/secrets';

/** Certificates stay where they are on the host, and are named by path. */
export function nodeKubeconfig(cluster: Record<string, string>, credentials: Credentials): Sensitive {
  const user =
    credentials.auth === 'cert'
      ? { 'client-certificate': credentials.cert, 'client-key': credentials.key }
      : { token: credentials.token };
  return new Sensitive(
    writeYaml({
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'k0s', cluster }],
      users: [{ name: 'node', user }],
      contexts: [{ name: 'k0s', context: { cluster: 'k0s', user: 'node' } }],
      'current-context': 'k0s',
    }),
  );
}

/** A k0s join token is gzip in base64. Any other token is a bare bearer token. */
export function isJoinToken(token: Sensitive): boolean {
  return token.reveal().startsWith('H4sI');
}
