import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { certifiedUser, checkToken } from '../api/access.js';
import type { Store } from '../api/store.js';
import { Member } from '../datastore/member.js';
import type { Message, Reply } from '../datastore/protocol.js';
import { newState, type State } from '../datastore/state.js';
import { readJson, readText, writeAtomically } from '../files.js';
import { call, serve, type Endpoint, type Handler } from '../http.js';
import { decodeToken } from '../kubeconfig.js';
import { ensureAuthority, issue, readPair, writePair, type KeyPair } from '../pki.js';
import { etcdVersion, minorOf } from '../versions.js';
import type { Controller } from './controller.js';
import { persist, repeat } from './loop.js';

const TICK_MS = 150;
const PEER_TIMEOUT_MS = 2000;
const AUTHORITIES = ['ca', 'etcd/ca'];

interface Welcome {
  authorities: KeyPair[];
  state: State;
}

/** The local etcd, for the `k0s etcd` commands. */
export function localEtcd(dataDir: string): Endpoint {
  const ca = readText(`${dataDir}/pki/etcd/ca.crt`);
  return { server: 'https://127.0.0.1:2379', ca, ...readPair(`${dataDir}/pki/etcd/peer`) };
}

/** Its own data if it has any; else a copy from the cluster that its token names; else a new cluster. */
export async function loadState({ args, build, spec, storage, addresses }: Controller): Promise<State> {
  const { isEtcd, path } = storage;
  const self = { name: hostname(), url: addresses.peerUrl };
  if (existsSync(path)) {
    const state = readJson<State>(path);
    const isForced = spec.storage?.etcd?.extraArgs?.['force-new-cluster'] === 'true';
    return isForced || !isEtcd
      ? { ...state, term: state.term + 1, members: { [self.name]: self.url } }
      : state;
  }
  const tokenFile = args.value('token-file');
  if (!tokenFile) return newState(self.name, self.url, isEtcd ? minorOf(etcdVersion(build)) : '');

  const cluster = decodeToken(readText(tokenFile), 'controller-bootstrap');
  const welcome = await persist('join the cluster', () => call<Welcome>(cluster, 'POST', '/join', self));
  welcome.authorities.forEach((pair, index) => writePair(`${args.dataDir}/pki/${AUTHORITIES[index]}`, pair));
  return welcome.state;
}

/** k0s's join API, on port 9443. */
export function joinHandler(store: Store, dataDir: string): Handler {
  return async (request, body) => {
    await store.member.awaitLeader();
    checkToken(store, request.headers.authorization, 'controller-join');
    await store.member.propose({ type: 'add-member', ...(body as { name: string; url: string }) });
    const authorities = AUTHORITIES.map((name) => readPair(`${dataDir}/pki/${name}`));
    return { authorities, state: store.member.state } satisfies Welcome;
  };
}

export async function startDatastore(controller: Controller, state: State): Promise<Member> {
  const { build, storage, addresses } = controller;
  const { isEtcd, path } = storage;
  const tls = isEtcd ? prepareEtcd(controller) : undefined;
  const member = new Member({
    url: addresses.peerUrl,
    etcdMinor: isEtcd ? minorOf(etcdVersion(build)) : '',
    state,
    save: (next) => writeAtomically(path, JSON.stringify(next)),
    send: (server, message) => {
      const timeoutMs = PEER_TIMEOUT_MS * (message.type === 'propose' ? 4 : 1);
      return call<Reply>({ server, ...tls, timeoutMs }, 'POST', '/peer', message);
    },
  });
  if (tls) for (const port of [2379, 2380]) await serve(port, tls, etcdHandler(member, etcdVersion(build)));
  void repeat(
    'reach the other members',
    () => TICK_MS,
    () => member.tick(),
  );
  return member;
}

function prepareEtcd({ args, build, addresses }: Controller): KeyPair & { ca: string } {
  writeAtomically(
    `${args.dataDir}/bin/etcd`,
    `#!/bin/sh\necho 'etcd Version: ${etcdVersion(build)}'\n`,
    0o750,
  );
  const pki = `${args.dataDir}/pki`;
  const ca = ensureAuthority(`${pki}/etcd/ca`, 'etcd-ca');
  const pair = issue(`${pki}/etcd/ca`, {
    name: addresses.peerAddress,
    sans: [addresses.peerAddress, '127.0.0.1', 'localhost'],
  });
  for (const name of ['etcd/peer', 'etcd/server', 'apiserver-etcd-client']) writePair(`${pki}/${name}`, pair);
  return { ca, ...pair };
}

function etcdHandler(member: Member, version: string): Handler {
  return async (request, body) => {
    certifiedUser(request);
    if (request.url === '/peer') return member.receive(body as Message);
    if (request.url === '/version')
      return { etcdserver: version, etcdcluster: `${member.state.etcdMinor}.0` };
    if (request.url === '/v3/maintenance/status') {
      const { revision, objects } = member.state;
      return { raftIndex: String(revision), dbSize: String(JSON.stringify(objects).length) };
    }
    if (request.url === '/leave')
      return member.propose({ type: 'remove-member', ...(body as { url: string }) });
    if (!(await member.hasQuorum())) throw new Error('etcdserver: no leader');
    const { members } = member.state;
    if (request.url === '/v3/cluster/member/list')
      return { members: Object.entries(members).map(([name, url]) => ({ name, peerURLs: [url] })) };
    return request.url === '/members' ? { members } : { health: 'true', reason: '' };
  };
}
