import pMap from 'p-map';
import * as containers from './container.js';
import type { HostKind } from './host-kind.js';
import { shareImageBundles } from './image-bundles.js';
import { loginKey, writeKnownHosts } from './keys.js';
import { pinGateway } from './network.js';
import { run } from './programs.js';
import { removeSandbox } from './removal.js';
import { writeState, type SandboxHost, type SandboxState } from './state.js';

export function containerHosts(state: SandboxState, onRemoved?: () => void): HostKind {
  const awaitBoot = async (host: SandboxHost): Promise<void> => {
    await pinGateway(state);
    await containers.waitForSsh(state, host);
  };
  return {
    gateway: `${state.subnet}.1`,
    commandLine: (host, command) => [state.engine, containers.execArguments(state, host, command)],
    start: (host) => containers.startContainer(state, host).then(() => awaitBoot(host)),
    stop: (host) => containers.stopContainer(state, host),
    async rebuild(host) {
      await containers.removeContainer(state, host);
      await containers.createContainer(state, host);
      await awaitBoot(host);
    },
    remove: () => removeSandbox(state.dir).then(onRemoved),
  };
}

/** Takes the containers from one state to the next: removes, creates and starts them. */
export async function bringUp(
  before: SandboxState,
  state: SandboxState,
  imageBundles: readonly string[],
  signal?: AbortSignal,
): Promise<void> {
  const surplus = before.hosts.filter((host) => !state.hosts.includes(host));
  const existing = before.hosts.length > 0 ? await containers.listContainers(state) : [];
  const exists = (host: SandboxHost): boolean => existing.includes(containers.containerName(state, host));
  await forEachHost(surplus.filter(exists), (host) => containers.removeContainer(state, host));
  await writeState(state);
  await Promise.all([loginKey(state.dir), writeKnownHosts(state)]);
  if (state.bundled) await shareImageBundles(state.dir, imageBundles);

  await forEachHost(state.hosts, async (host) => {
    signal?.throwIfAborted();
    if (!exists(host)) return containers.createContainer(state, host);
    await containers.startContainer(state, host);
    if (before.latencyMs !== state.latencyMs) await changeLatency(state, host);
  });
  await pinGateway(state);
}

export function awaitHosts(state: SandboxState, signal?: AbortSignal): Promise<void> {
  return forEachHost(state.hosts, (host) => containers.waitForSsh(state, host, signal));
}

async function changeLatency(state: SandboxState, host: SandboxHost): Promise<void> {
  await containers.waitForSsh(state, host);
  const restart = state.init === 'systemd' ? 'systemctl restart ssh' : 'rc-service ssh restart';
  const script = `echo ${state.latencyMs} >/etc/sandbox/latency-ms && ${restart}`;
  await run(state.engine, containers.execArguments(state, host, ['sh', '-c', script]));
}

/** Lets all work end before it fails, so that cleaning up does not race with it. */
async function forEachHost(hosts: SandboxHost[], work: (host: SandboxHost) => Promise<void>): Promise<void> {
  try {
    await pMap(hosts, work, { concurrency: 8, stopOnError: false });
  } catch (error) {
    throw (error as AggregateError).errors[0];
  }
}
