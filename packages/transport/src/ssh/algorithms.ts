import { HOST_KEY_ALGORITHMS } from './key-types.js';
import { matchesList } from './patterns.js';
import type { Settings } from './settings.js';

/** What node-ssh offers, fastest first, by ssh_config key. */
const OFFERED = {
  kexalgorithms: [
    'curve25519-sha256',
    'curve25519-sha256@libssh.org',
    'ecdh-sha2-nistp256',
    'ecdh-sha2-nistp384',
    'ecdh-sha2-nistp521',
    'diffie-hellman-group14-sha256',
    'diffie-hellman-group16-sha512',
    'diffie-hellman-group18-sha512',
    'diffie-hellman-group-exchange-sha256',
  ],
  ciphers: [
    'aes128-gcm@openssh.com',
    'aes256-gcm@openssh.com',
    'aes128-ctr',
    'aes192-ctr',
    'aes256-ctr',
    'chacha20-poly1305@openssh.com',
  ],
  macs: ['hmac-sha2-256-etm@openssh.com', 'hmac-sha2-512-etm@openssh.com', 'hmac-sha2-256', 'hmac-sha2-512'],
  hostkeyalgorithms: Object.values(HOST_KEY_ALGORITHMS).flat(),
};

type AlgorithmKey = keyof typeof OFFERED;

export function isAlgorithmKey(key: string): key is AlgorithmKey {
  return Object.hasOwn(OFFERED, key);
}

/** Our offer within ssh_config's list. Empty when the list leaves nothing, or adds what only OpenSSH has. */
export function allowedAlgorithms(key: AlgorithmKey, settings: Settings): string[] {
  const [, sign, list = ''] = /^([-+^]?)(.*)$/.exec(settings.word(key) ?? '*') ?? [];
  const patterns = list.split(',');
  const offered = OFFERED[key];
  if (sign === '+' || sign === '^') return patterns.every((name) => offered.includes(name)) ? offered : [];
  const isListed = (name: string): boolean => matchesList(patterns, name);
  return sign === '-' ? offered.filter((name) => !isListed(name)) : offered.filter(isListed);
}
