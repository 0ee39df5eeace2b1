import { encodeJoinToken } from '@k0sway/config';
import { Sensitive } from '@k0sway/secrets';

export function parsesTokenAtEveryStart(version: string | undefined): boolean {
  return version === 'v1.35.1+k0s.0';
}

/** What stands in the token file once a host has joined. It is never empty: an empty token founds a cluster. */
export function tokenPlaceholder(version: string | undefined): string {
  if (!parsesTokenAtEveryStart(version)) return '# removed by k0sway after the join\n';
  const token = new Sensitive('000000.0000000000000000');
  return encodeJoinToken({
    role: 'worker',
    server: 'https://127.0.0.1:1',
    caCertificate: 'none',
    token,
  }).reveal();
}
