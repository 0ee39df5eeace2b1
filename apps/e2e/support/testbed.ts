import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import {
  allowCgroupV1,
  type Init,
  type MachineOptions,
  type Sandbox,
  startMachine,
  startSandbox,
} from '@k0sway/testing';
import { execa } from 'execa';
import { expect, TestRunner } from 'vitest';
import { parse, stringify } from 'yaml';
import { CLI, IMAGE_BUNDLES, REAL, REAL_BINARIES, RELEASES, VERSIONS } from './environment.js';

// Scenarios edit and read YAML and JSON of every shape.
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Json = any;

export type Age = 'old' | 'new';

export interface Layout {
  controllers: number;
  workers: number;
  age?: Age;
  init?: Init;
  packages?: string[];
  latencyMs?: number;
  /** In place of the k0s that the tests were given. */
  k0s?: string;
  /** Leaves out the image bundles, for a scenario that needs a network of its own, or no balancer. */
  bare?: boolean;
  /** One virtual machine, in place of the containers. */
  machine?: Pick<MachineOptions, 'arch' | 'selinux'>;
}

/** Container hosts, a cluster file for them, and the CLI with a home of its own. */
export class Testbed {
  sandbox!: Sandbox;
  dir!: string;
  /** The cluster file's `spec`. It is saved before each command. */
  spec: Json;
  /** Further documents in the cluster file. */
  documents: Json[] = [];
  apiVersion = 'k0sway/v1';
  name = 'test';
  cli = CLI;
  env: Record<string, string> = {};
  previousVersion?: string;
  /** Whether the hosts are known to be as the file says, which spares the fault matrix an apply. */
  converged = false;
  /** Whether saving adds what real k0s needs on cgroup v1, whatever a scenario has replaced or removed. */
  allowsCgroupV1 = REAL;
  isReal = REAL;
  #hosts: Json[] = [];

  async start({ age = 'new', bare, machine, ...layout }: Layout) {
    this.dir = await mkdtemp(join(tmpdir(), 'k0sway-e2e-'));
    const k0s = layout.k0s ?? REAL_BINARIES[age] ?? `stand-in@${VERSIONS[age]}`;
    const isReal = !k0s.startsWith('stand-in');
    const options = { ...layout, dir: join(this.dir, 'sandbox'), k0s };
    this.sandbox = await (machine
      ? startMachine({ ...options, ...machine })
      : startSandbox({ ...options, imageBundles: isReal && !bare ? IMAGE_BUNDLES : [] }));
    Object.assign(this, { isReal, allowsCgroupV1: isReal && !machine });
    this.spec = parse(await readFile(this.sandbox.clusterFile, 'utf8')).spec;
    this.spec.k0s.config.spec.network ??= {};
    this.#hosts = [...this.spec.hosts];
    return this;
  }

  async stop() {
    await this.sandbox?.remove();
    if (this.dir) await rm(this.dir, { recursive: true, force: true });
  }

  /** Deals the hosts out into several clusters, each with a folder and a file of its own. */
  split(count: number) {
    const cluster = async (_: unknown, index: number) => {
      const part = new Testbed();
      part.sandbox = this.sandbox;
      part.dir = await mkdtemp(join(this.dir, 'cluster-'));
      part.spec = structuredClone(this.spec);
      part.spec.options = REAL ? {} : { startTimeout: '30s', wait: { timeout: '60s' } };
      part.spec.hosts = part.spec.hosts.filter(
        (host: Json) => Number(host.hostname.split('-')[1]) % count === index,
      );
      part.#hosts = [...part.spec.hosts];
      return part;
    };
    return Promise.all(Array.from({ length: count }, cluster));
  }

  get names(): string[] {
    const dialled = ({ ssh }: Json) => this.sandbox.hosts.find(({ port }) => port === ssh?.port)?.name;
    return this.spec.hosts.map((host: Json) => host.hostname ?? dialled(host));
  }

  /** A host's entry, whether or not the file lists it now. */
  host(name: string): Json {
    return this.#hosts.find((host) => host.hostname === name);
  }

  /** Makes the file list just these hosts. */
  list(...names: string[]) {
    this.spec.hosts = names.map((name) => this.host(name));
  }

  /** Runs some commands on an edited file, and then puts the file back. */
  async withEdit<T>(edit: (spec: Json) => unknown, work: () => Promise<T>) {
    const { spec } = this;
    this.spec = structuredClone(spec);
    try {
      await edit(this.spec);
      return await work();
    } finally {
      this.spec = spec;
    }
  }

  async binary(age: Age) {
    return REAL_BINARIES[age] ?? this.sandbox.standInBinary(VERSIONS[age]);
  }

  use(version: string, path: string) {
    this.previousVersion = this.spec.k0s.version;
    this.spec.k0s.version = version;
    for (const host of new Set([...this.#hosts, ...this.spec.hosts])) host.k0sBinaryPath = path;
  }

  async write(name: string, content: string | Buffer, mode = 0o644) {
    const path = join(this.dir, name);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content, { mode });
    return path;
  }

  save() {
    this.#noteVersion(this.spec.k0s?.version);
    const cluster = {
      apiVersion: this.apiVersion,
      kind: 'Cluster',
      metadata: { name: this.name },
      spec: this.allowsCgroupV1 ? allowCgroupV1(this.spec) : this.spec,
    };
    const text = [cluster, ...this.documents].map((document) =>
      stringify(document, { version: '1.1', aliasDuplicateObjects: false }),
    );
    return this.write('k0sway.yaml', text.join('---\n'));
  }

  /** For the table of `npm run test:real`. */
  #noteVersion(version: string | undefined) {
    const meta: Json = TestRunner.getCurrentTest()?.meta;
    const name = this.isReal
      ? RELEASES.find((release) => release.version === version)?.version
      : 'the stand-in';
    if (meta && name) meta.ranOn = [...new Set([...(meta.ranOn ?? []), name])];
  }

  get environment() {
    return { PATH: process.env.PATH, HOME: join(this.dir, 'home'), NO_COLOR: '1', ...this.env };
  }

  /** The CLI's process, on the file as last saved. */
  spawn(...words: string[]) {
    return execa(process.execPath, [this.cli, ...words], {
      cwd: this.dir,
      env: this.environment,
      extendEnv: false,
      reject: false,
      all: true,
      stdin: 'ignore',
    });
  }

  async text(...words: string[]) {
    await this.save();
    return this.spawn(...words);
  }

  /** The JSON that a command prints, with its exit code. */
  async run(...words: string[]): Promise<Json> {
    const { exitCode, stdout, stderr } = await this.text(...words, '--json');
    return { exitCode, stderr, ...JSON.parse(stdout) };
  }

  async ok(...words: string[]): Promise<Json> {
    const result = await this.run(...words);
    expect(result.exitCode, result.error?.message ?? JSON.stringify(result)).toBe(0);
    return result;
  }

  async sh(host: string, script: string, input?: string | Buffer) {
    const { exitCode, stdout, stderr } = await this.sandbox.exec(host, script, { input });
    if (exitCode !== 0) throw new Error(`${host}: ${script}: ${stderr}`);
    return stdout.trim();
  }

  /** What a script prints on each host of the file. */
  async everywhere(script: string, names = this.names) {
    return Object.fromEntries(
      await Promise.all(names.map(async (name) => [name, await this.sh(name, script)])),
    );
  }

  pids() {
    return this.everywhere('pgrep -of "^/[^ ]*/k0s (controller|worker)" || true');
  }

  async runningVersions(): Promise<Record<string, string>> {
    const versions = await this.everywhere(
      'pid=$(pgrep -of "^/[^ ]*/k0s (controller|worker)") && /proc/$pid/exe version || true',
    );
    for (const name in versions) this.#noteVersion(versions[name]);
    return versions;
  }

  /** The host on which the Kubernetes helpers below run. */
  via = 'controller-1';
  dataDir = '/var/lib/k0s';

  get #kubectl() {
    return `k0s kubectl --data-dir ${this.dataDir}`;
  }

  async get(path: string): Promise<Json> {
    const { exitCode, stdout, stderr } = await this.sandbox.exec(
      this.via,
      `${this.#kubectl} get --raw '${path}'`,
    );
    if (stderr.includes('NotFound')) return undefined;
    if (exitCode !== 0) throw new Error(stderr);
    return JSON.parse(stdout);
  }

  async create(path: string, object: Json): Promise<Json> {
    return JSON.parse(
      await this.sh(this.via, `${this.#kubectl} create --raw '${path}' -f -`, JSON.stringify(object)),
    );
  }

  async patch(what: string, patch: Json) {
    await this.sh(
      this.via,
      `cat | k0s kubectl patch ${what} --type=merge --patch-file /dev/stdin`,
      JSON.stringify(patch),
    );
  }

  async delete(path: string) {
    await this.sh(this.via, `k0s kubectl delete --raw '${path}'`);
  }

  async members(): Promise<string[]> {
    return Object.keys(JSON.parse(await this.sh(this.via, 'k0s etcd member-list')).members).sort();
  }

  async nodes(): Promise<string[]> {
    return (await this.get('/api/v1/nodes')).items.map((node: Json) => node.metadata.name).sort();
  }
}

export function outcomes(result: Json): Record<string, string> {
  const { hosts } = result.error?.details ?? result;
  return Object.fromEntries(hosts.map(({ name, outcome }: Json) => [name, outcome]));
}
