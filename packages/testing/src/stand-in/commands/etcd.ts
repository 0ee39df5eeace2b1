import type { Arguments } from '../arguments.js';
import { call, httpsUrl } from '../http.js';
import { print } from '../output.js';
import { localEtcd } from '../service/etcd.js';
import { persist } from '../service/loop.js';
import { ownAddresses } from './credentials.js';

/** Like k0s's, this hangs for as long as there is no quorum. */
export async function listMembers(args: Arguments): Promise<void> {
  const etcd = localEtcd(args.dataDir);
  print(JSON.stringify(await persist('list the members', () => call(etcd, 'GET', '/members'))));
}

export async function leave(args: Arguments): Promise<void> {
  const url = httpsUrl(args.value('peer-address') ?? ownAddresses(args).peerAddress, 2380);
  await call(localEtcd(args.dataDir), 'POST', '/leave', { url });
}
