import { join, quote } from 'shlex';
import type { Context } from '../ssh/context.js';
import { pinOf, recordOrRefuse, refuseHostKey } from '../ssh/host-key.js';
import { HOST_KEY_ALGORITHMS } from '../ssh/key-types.js';
import { fingerprintOf } from '../ssh/known-hosts.js';
import { isPlainKey } from '../ssh/needs-system-ssh.js';
import type { Route } from '../ssh/router.js';
import { pathWord } from '../ssh/settings.js';
import { aliasOf, ownSettings, type Target } from '../ssh/target.js';
import { optionArguments } from './config.js';
import { secretOptions } from './secrets.js';

type Options = Record<string, string>;

export interface Invocation {
  alias: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  /** Takes the proxy's stderr, which a master connection would discard. */
  proxyLog: string;
}

/** Settings for people at a terminal, which would spoil a command's streams or hide ssh's complaints. */
const FIXED: Options = {
  ClearAllForwardings: 'yes',
  EscapeChar: 'none',
  ForwardX11: 'no',
  LogLevel: 'INFO',
  PermitLocalCommand: 'no',
  RemoteCommand: 'none',
};

/** All that ssh needs to log in. Secrets are in files of the private scratch folder. */
export async function prepareInvocation(
  route: Route,
  bastionSocket: string | undefined,
  context: Context,
): Promise<Invocation> {
  const { target, systemConfig = 'none' } = route;
  const secrets = await secretOptions(route, context);
  const proxyLog = context.scratch.newPath();
  const proxy = bastionSocket
    ? throughMaster(bastionSocket)
    : target.proxyCommand && target.settings.first('proxycommand')?.[1];
  checkRecordable(target, context);
  const options: Options = {
    ...FIXED,
    ConnectTimeout: String(target.connectTimeoutSeconds),
    ServerAliveInterval: String(target.keepaliveSeconds),
    // Never `no`, which would let a changed key pass.
    StrictHostKeyChecking: target.refuseUnknownKey ? 'yes' : 'accept-new',
    ...hostKeyOptions(target, context),
    ...secrets.options,
    ...(proxy && { ProxyCommand: `2>${quote(proxyLog).replaceAll('%', '%%')} ${proxy}` }),
  };
  const entries = [
    ...Object.entries(options),
    ...ownSettings(target.connection, context).entries,
    ...identityOptions(route),
  ];
  return {
    alias: aliasOf(target.connection),
    args: ['-F', systemConfig, ...optionArguments(entries)],
    env: { ...context.env, SHELL: '/bin/sh', ...secrets.env },
    proxyLog,
  };
}

/** ssh accepts a new key even when it cannot record it. */
function checkRecordable(target: Target, context: Context): void {
  const [file] = target.userKnownHosts;
  if (!file || target.scan || target.refuseUnknownKey || pinOf(target)) return;
  if ([...context.knownKeys(target), ...context.knownKeys(target, '@cert-authority')].length > 0) return;
  recordOrRefuse(target, () => context.knownHosts(file).append(''));
}

function identityOptions({
  target: { connection },
  identities: { named, inAgent },
}: Route): [string, string][] {
  // Given in full, because ssh takes `~` from the user database and not from HOME.
  const options = named.flatMap(({ path }): [string, string][] =>
    path ? [['IdentityFile', pathWord(path)]] : [],
  );
  // ssh offers the agent's keys first, and a few of them use up the server's tries.
  const crowded = inAgent.length > 2 && inAgent.every(isPlainKey);
  const namesKey = connection.keyPath !== undefined || (connection.type === 'ssh' && connection.privateKey);
  return crowded && namesKey ? [...options, ['IdentitiesOnly', 'yes']] : options;
}

/** The inner ProxyCommand keeps ssh from dialling on its own if the master is gone. */
function throughMaster(socket: string): string {
  return `${join(['ssh', '-F', 'none', '-S', socket.replaceAll('%', '%%%%'), '-o', 'ProxyCommand=false'])} -W '[%h]:%p' bastion`;
}

function hostKeyOptions(target: Target, context: Context): Options {
  if (target.scan) {
    return {
      StrictHostKeyChecking: 'accept-new',
      UserKnownHostsFile: pathWord(target.scan.file),
      GlobalKnownHostsFile: '/dev/null',
      HostKeyAlgorithms: target.scan.algorithms.join(','),
      PreferredAuthentications: 'none',
    };
  }
  const pin = pinOf(target);
  if (!pin) return {};
  // ssh is kept from reading known_hosts for a pinned key, so it would miss a revocation.
  if (context.knownKeys(target, '@revoked').map(fingerprintOf).includes(pin.fingerprint)) {
    throw refuseHostKey('host-key-revoked', target);
  }
  const vouch = context.scratch.write(`[ "$1" != ${quote(pin.fingerprint)} ] || echo "* $2 $3"\n`);
  const algorithms = HOST_KEY_ALGORITHMS[pin.type ?? ''] ?? Object.values(HOST_KEY_ALGORITHMS).flat();
  return {
    StrictHostKeyChecking: 'yes',
    UserKnownHostsFile: '/dev/null',
    GlobalKnownHostsFile: '/dev/null',
    KnownHostsCommand: `/bin/sh ${pathWord(vouch)} %f %t %K`,
    HostKeyAlgorithms: algorithms.join(','),
  };
}
