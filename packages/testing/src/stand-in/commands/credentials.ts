import { randomBytes } from 'node:crypto';
import { timestamp } from '../api/object.js';
import type { Arguments } from '../arguments.js';
import { addressesOf, loadConfig, type Addresses } from '../config.js';
import { call } from '../http.js';
import { adminEndpoint, encodeToken, renderKubeconfig } from '../kubeconfig.js';
import { print } from '../output.js';
import { findRunning, runningController } from '../service/running.js';

const SECRETS = '/api/v1/namespaces/kube-system/secrets';

export function ownAddresses(args: Arguments): Addresses {
  return addressesOf(findRunning()?.controller?.spec ?? loadConfig(args.value('config')));
}

export function adminKubeconfig(args: Arguments): void {
  process.stdout.write(
    renderKubeconfig({ ...adminEndpoint(args.dataDir), server: ownAddresses(args).apiUrl }),
  );
}

export async function createToken(args: Arguments): Promise<void> {
  if (runningController().isSingle)
    throw new Error('refusing to create token: cannot join into a single node cluster');
  const forController = args.value('role') === 'controller';
  const [id, secret] = [randomBytes(3).toString('hex'), randomBytes(8).toString('hex')];
  const lifeMs = args.durationMs('expiry');
  const admin = adminEndpoint(args.dataDir);
  await call(admin, 'POST', SECRETS, {
    metadata: { name: `bootstrap-token-${id}` },
    type: 'bootstrap.kubernetes.io/token',
    stringData: {
      'token-id': id,
      'token-secret': secret,
      expiration: lifeMs ? timestamp(Date.now() + lifeMs) : undefined,
      [`usage-bootstrap-${forController ? 'controller-join' : 'authentication'}`]: 'true',
    },
  });
  const { apiUrl, joinUrl } = ownAddresses(args);
  const endpoint = { server: forController ? joinUrl : apiUrl, ca: admin.ca, token: `${id}.${secret}` };
  print(encodeToken(endpoint, forController ? 'controller-bootstrap' : 'kubelet-bootstrap'));
}

export async function invalidateToken(args: Arguments): Promise<void> {
  const id = args.words[2];
  await call(adminEndpoint(args.dataDir), 'DELETE', `${SECRETS}/bootstrap-token-${id}`);
  print(`token ${id} deleted successfully`);
}
