import { randomInt } from 'node:crypto';
import { K0swayError, Sensitive } from '@k0sway/secrets';
import { dataSchemas, encodeData, type Manifest } from '../resources/data.js';
import { timestamp } from '../time.js';
import { type KubeApi, tolerate } from './api.js';
import { corePath } from './paths.js';

const NAMESPACE = 'kube-system';
const USAGES = {
  K0sWorkerConfig: ['bootstrap-authentication', 'bootstrap-api-auth', 'bootstrap-api-worker-calls'],
  // k0s reads the last as a legacy form of the one before it, and older releases know no other.
  K0sControllerConfig: ['bootstrap-api-auth', 'bootstrap-controller-join', 'controller-join'],
};

interface TokenRequest {
  /** `id.secret` */
  token: Sensitive;
  kind: keyof typeof USAGES;
  configName: string;
  lifetimeMs: number;
}

export function inventToken(): Sensitive {
  const word = (length: number): string => Array.from({ length }, () => randomInt(36).toString(36)).join('');
  return new Sensitive(`${word(6)}.${word(16)}`);
}

/** Makes the token valid for about a lifetime from now, even if it has expired and been removed. */
export async function keepToken(workload: KubeApi, request: TokenRequest): Promise<void> {
  const { token, lifetimeMs } = request;
  const [id = '', secret] = token.reveal().split('.');
  const expiration = timestamp(Date.now() + lifetimeMs);
  if (await workload.create(tokenSecret(request, expiration)).catch(tolerate(409))) return;
  const data = dataSchemas.Secret.parse(await workload.get(tokenPath(token)));
  if (data.get('token-secret')?.toString() !== secret) {
    const message = `The cluster has another token with the id ${id}. Delete the bootstrap Secret to get a new one.`;
    throw new K0swayError('token-clash', message);
  }
  const leftMs = Date.parse(String(data.get('expiration'))) - Date.now();
  if (leftMs > lifetimeMs * 0.9) return;
  await workload.patch(tokenPath(token), { data: encodeData({ expiration }) });
}

export function revokeToken(workload: KubeApi, token: Sensitive): Promise<void> {
  return workload.delete(tokenPath(token));
}

function tokenPath(token: Sensitive): string {
  return corePath('Secret', NAMESPACE, `bootstrap-token-${token.reveal().split('.')[0]}`);
}

function tokenSecret({ token, kind, configName }: TokenRequest, expiration: string): Manifest {
  const [id, secret] = token.reveal().split('.');
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'bootstrap.kubernetes.io/token',
    metadata: { name: `bootstrap-token-${id}`, namespace: NAMESPACE },
    data: encodeData({
      'token-id': id,
      'token-secret': secret,
      expiration,
      description: `For ${kind} ${configName}`,
      ...Object.fromEntries(USAGES[kind].map((usage) => [`usage-${usage}`, 'true'])),
    }),
  };
}
