import { randomInt } from 'node:crypto';
import { Sensitive } from '@k0sway/secrets';
import type { KubeApi } from './api.js';
import { PATHS, TOKEN_LABEL } from './paths.js';

export type TokenRole = 'controller' | 'worker';

export interface BootstrapToken {
  id: string;
  /** `id.secret` */
  token: Sensitive;
  expiresAt: Date;
}

const ALPHABET = 'abcdefghijklmnopqrstuvwxyz0123456789';
const USAGES: Record<TokenRole, string> = {
  worker: 'usage-bootstrap-authentication',
  controller: 'usage-controller-join',
};

function randomText(length: number): string {
  return Array.from({ length }, () => ALPHABET.charAt(randomInt(ALPHABET.length))).join('');
}

export function newToken(lifetimeMs: number): BootstrapToken {
  const id = randomText(6);
  return {
    id,
    token: new Sensitive(`${id}.${randomText(16)}`),
    expiresAt: new Date(Date.now() + lifetimeMs),
  };
}

/** The label tells a later run which tokens a killed one left behind, and which were issued to stay. */
export function registerToken(
  api: KubeApi,
  { id, token, expiresAt }: BootstrapToken,
  role: TokenRole,
  purpose: 'run' | 'issued',
): Promise<void> {
  const data = {
    'token-id': id,
    'token-secret': token.reveal().slice(id.length + 1),
    expiration: expiresAt.toISOString().replace(/\.\d+Z$/, 'Z'),
    description: `k0sway ${role} token`,
    [USAGES[role]]: 'true',
  };
  return api.create(PATHS.systemSecrets, {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'bootstrap.kubernetes.io/token',
    metadata: { name: `bootstrap-token-${id}`, namespace: 'kube-system', labels: { [TOKEN_LABEL]: purpose } },
    data: Object.fromEntries(
      Object.entries(data).map(([key, text]) => [key, Buffer.from(text).toString('base64')]),
    ),
  });
}

export function revokeToken(api: KubeApi, id: string): Promise<void> {
  return api.delete(`${PATHS.systemSecrets}/bootstrap-token-${id}`);
}
