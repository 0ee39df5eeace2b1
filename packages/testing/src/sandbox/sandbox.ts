import { readFile } from 'node:fs/promises';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { K0swayError } from '@k0sway/secrets';
import { execa } from 'execa';
import { FAULTS_FILE, type StandInFaults } from '../stand-in/build.js';
import { assetPath } from './assets.js';
import { serveFolder } from './file-server.js';
import type { HostKind } from './host-kind.js';
import { containerHosts } from './hosts.js';
import { requireVersion } from './k0s-choice.js';
import { forgetHostKey } from './keys.js';
import { run } from './programs.js';
import { StandInBinaries } from './stand-in-binary.js';
import { readState, sandboxPaths, type SandboxHost, type SandboxState } from './state.js';

/** A host, or its name. */
export type HostRef = SandboxHost | string;

export interface ExecResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** Opens the sandbox that `startSandbox` or `k0sway sandbox up` made in a folder. */
export async function openSandbox(dir: string): Promise<Sandbox> {
  const state = await readState(dir);
  if (state) return new Sandbox(state, containerHosts(state));
  throw new K0swayError('sandbox-not-found', `There is no sandbox in ${dir}`, {
    kind: 'usage',
    hint: 'Start one with `k0sway sandbox up`.',
  });
}

export class Sandbox {
  readonly dir: string;
  readonly hosts: readonly SandboxHost[];
  readonly clusterFile: string;
  /** The private key of every login. */
  readonly keyPath: string;
  readonly knownHostsFile: string;
  /** This machine's address, as containers see it. A virtual machine cannot reach it, and it is then on loopback. */
  readonly gateway: string;
  readonly #kind: HostKind;
  readonly #servers: Server[] = [];
  readonly #standIns: StandInBinaries;

  constructor(state: Pick<SandboxState, 'dir' | 'hosts'>, kind: HostKind) {
    const paths = sandboxPaths(state.dir);
    this.dir = state.dir;
    this.hosts = state.hosts;
    this.clusterFile = paths.clusterFile;
    this.keyPath = paths.key;
    this.knownHostsFile = paths.knownHosts;
    this.gateway = kind.gateway;
    this.#kind = kind;
    this.#standIns = new StandInBinaries(paths.own, () => this.#readLauncher());
  }

  host(ref: HostRef): SandboxHost {
    const name = typeof ref === 'string' ? ref : ref.name;
    const host = this.hosts.find((candidate) => candidate.name === name);
    if (host) return host;
    throw new K0swayError('sandbox-unknown-host', `The sandbox has no host named ${name}`, {
      kind: 'usage',
      hint: `Its hosts are ${this.hosts.map((known) => known.name).join(', ')}.`,
    });
  }

  /** The program and arguments that run a command on a host as root, for callers that stream. */
  commandLine(host: HostRef, command: readonly string[]): [program: string, args: string[]] {
    return this.#kind.commandLine(this.host(host), command);
  }

  /** Runs shell text as root, which in a container takes no SSH. The output is not trimmed. */
  async exec(
    host: HostRef,
    shellText: string,
    options: { input?: string | Uint8Array } = {},
  ): Promise<ExecResult> {
    const { exitCode, stdout, stderr } = await execa(...this.commandLine(host, ['sh', '-c', shellText]), {
      input: options.input ?? '',
      reject: false,
      stripFinalNewline: false,
    });
    return { exitCode: exitCode ?? 255, stdout, stderr };
  }

  /** Serves a folder to the hosts until the sandbox is removed. The URL has no trailing slash. */
  async serve(folder: string): Promise<string> {
    const server = await serveFolder(folder, this.gateway);
    this.#servers.push(server);
    return `http://${this.gateway}:${(server.address() as AddressInfo).port}`;
  }

  /** Returns the local path of a stand-in k0s. The first call needs the first host to be running. */
  async standInBinary(version: string, faults: StandInFaults = {}, paddingBytes = 0): Promise<string> {
    return this.#standIns.write({ version: requireVersion(version), faults }, paddingBytes);
  }

  /** Sets the faults of every stand-in on a host, beside those baked in. `{}` clears them. */
  async setFaults(host: HostRef, faults: StandInFaults): Promise<void> {
    const script = `rm -f ${FAULTS_FILE}.*; cat >${FAULTS_FILE}-new && mv ${FAULTS_FILE}-new ${FAULTS_FILE}`;
    await run(...this.commandLine(host, ['sh', '-c', script]), { input: JSON.stringify(faults) });
  }

  /** Cuts the power. */
  stop(host: HostRef): Promise<void> {
    return this.#kind.stop(this.host(host));
  }

  async start(host: HostRef): Promise<void> {
    await this.#kind.start(this.host(host));
  }

  async reboot(host: HostRef): Promise<void> {
    await this.stop(host);
    await this.start(host);
  }

  /** Replaces a host by a bare one at the same address. The known hosts file never learns a new key. */
  async rebuild(ref: HostRef, options: { newHostKey?: boolean } = {}): Promise<void> {
    const host = this.host(ref);
    if (options.newHostKey) await forgetHostKey(this.dir, host.name);
    await this.#kind.rebuild(host);
  }

  /** Ends a host's open SSH connections. New ones are accepted. */
  cutSsh(host: HostRef): Promise<void> {
    return this.#runScript(host, 'cut-ssh');
  }

  /** Makes writes under the folders fail with "No space left on device". */
  fillDisk(host: HostRef, folders: readonly string[] = ['/usr/local/bin', '/var/lib']): Promise<void> {
    return this.#runScript(host, 'fill-disk', folders);
  }

  freeDisk(host: HostRef): Promise<void> {
    return this.#runScript(host, 'free-disk');
  }

  async remove(): Promise<void> {
    for (const server of this.#servers.splice(0)) server.close().closeAllConnections();
    await this.#kind.remove();
  }

  async #readLauncher(): Promise<Buffer> {
    const encoded = await run(
      ...this.commandLine(this.hosts[0] ?? '', ['base64', '/usr/lib/sandbox/launcher']),
    );
    return Buffer.from(encoded, 'base64');
  }

  /** The scripts need Debian's own programs, where busybox would come first. */
  async #runScript(host: HostRef, name: string, args: readonly string[] = []): Promise<void> {
    const script = await readFile(assetPath(`scripts/${name}.sh`), 'utf8');
    await run(...this.commandLine(host, ['PATH=/usr/sbin:/usr/bin', 'sh', '-c', script, name, ...args]));
  }
}
