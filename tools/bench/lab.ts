import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Sandbox, type SandboxOptions, startSandbox } from '@k0sway/testing';
import { parse, stringify } from 'yaml';
import { type Binaries, type Binary, standIn } from './binaries.js';
import { type Age, ROUND_TRIP_MS, type Suite } from './suites.js';
import { Uplink } from './uplink.js';

interface SandboxSpec {
  hosts: { installFlags?: string[]; ssh: { port: number } }[];
  k0s: { config: object };
}

const ARCHITECTURE = process.arch === 'x64' ? 'amd64' : process.arch;

/** Fresh hosts for one tool, a server that offers them k0s, and the line that leads to them. */
export class Lab {
  #latencyMs = ROUND_TRIP_MS;

  private constructor(
    readonly dir: string,
    readonly sandbox: Sandbox,
    readonly spec: SandboxSpec,
    readonly uplink: Uplink,
    private readonly suite: Suite,
    private readonly server: string,
    private readonly real?: Binaries,
  ) {}

  static async use(
    suite: Suite,
    real: Binaries | undefined,
    work: (lab: Lab) => Promise<void>,
  ): Promise<void> {
    const dir = await mkdtemp(join(tmpdir(), 'k0sway-bench-'));
    const uplink = new Uplink(suite.upload?.bitsPerSecond);
    let sandbox: Sandbox | undefined;
    try {
      sandbox = await startSandbox(hostsOf(dir, suite, ROUND_TRIP_MS));
      await mkdir(join(dir, 'served'));
      const [spec, server] = [await routed(dir, sandbox, uplink), await sandbox.serve(join(dir, 'served'))];
      await work(new Lab(dir, sandbox, spec, uplink, suite, server, suite.real ? real : undefined));
    } finally {
      uplink.close();
      await sandbox?.remove();
      await rm(dir, { recursive: true, force: true });
    }
  }

  async setLatency(latencyMs: number): Promise<void> {
    if (latencyMs === this.#latencyMs) return;
    await startSandbox({ ...hostsOf(this.dir, this.suite, latencyMs), keep: true });
    this.#latencyMs = latencyMs;
  }

  async offer(age: Age): Promise<Binary & { url: string }> {
    const binary = this.real?.[age] ?? (await standIn(this.sandbox, age, this.suite.upload?.binaryBytes));
    await symlink(binary.path, join(this.dir, 'served', age));
    return { ...binary, url: `${this.server}/${age}` };
  }

  /** Writes `k0sctl.yaml`, and `k0sway.yaml` as its copy with the digest added, a field that k0sctl refuses. */
  async declare(age: Age, options?: object): Promise<void> {
    const { path, url, version, sha256 } = await this.offer(age);
    const source = this.suite.upload ? { k0sBinaryPath: path } : { k0sDownloadURL: url };
    const hosts = this.spec.hosts.map((host) => ({ ...host, k0sBinaryPath: undefined, ...source }));
    const k0s = { ...this.spec.k0s, version };
    const write = (name: string, spec: object): Promise<void> => {
      const head = {
        apiVersion: 'k0sctl.k0sproject.io/v1beta1',
        kind: 'Cluster',
        metadata: { name: 'bench' },
      };
      return writeFile(join(this.dir, name), stringify({ ...head, spec }, { aliasDuplicateObjects: false }));
    };
    await write('k0sctl.yaml', { hosts, k0s });
    await write('k0sway.yaml', { hosts, k0s: { ...k0s, sha256: { [ARCHITECTURE]: sha256 } }, options });
  }

  /** Runs shell text on a host, without SSH. */
  async sh(host: string, script: string, input?: string): Promise<string> {
    const { exitCode, stdout, stderr } = await this.sandbox.exec(host, script, { input });
    if (exitCode !== 0) throw new Error(`${host} ended with status ${exitCode}: ${stderr}`);
    return stdout;
  }

  names(role: 'controller' | 'worker'): string[] {
    return this.sandbox.hosts.filter((host) => host.role === role).map(({ name }) => name);
  }
}

/** These hosts are offline, whichever k0s they are later given. */
function hostsOf(dir: string, { controllers, workers }: Suite, latencyMs: number): SandboxOptions {
  return { dir: join(dir, 'hosts'), controllers, workers, latencyMs };
}

/** The sandbox's own spec, with every connection led through the uplink. */
async function routed(dir: string, sandbox: Sandbox, uplink: Uplink): Promise<SandboxSpec> {
  const { spec } = parse(await readFile(sandbox.clusterFile, 'utf8')) as { spec: SandboxSpec };
  const knownHostsFile = join(dir, 'known_hosts');
  let knownHosts = await readFile(sandbox.knownHostsFile, 'utf8');
  for (const { ssh } of spec.hosts) {
    const port = await uplink.forward(ssh.port);
    knownHosts = knownHosts.replace(`]:${ssh.port} `, `]:${port} `);
    Object.assign(ssh, { port, options: { UserKnownHostsFile: knownHostsFile } });
  }
  await writeFile(knownHostsFile, knownHosts);
  return spec;
}
