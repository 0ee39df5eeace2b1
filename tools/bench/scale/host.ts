import { createHash } from 'node:crypto';
import { split } from 'shlex';
import type { SimulatedApi } from './api.js';

export type Inputs = Readonly<Record<string, string>>;
export type Sections = Record<string, string>;

// Its key was never kept.
const CA = `-----BEGIN CERTIFICATE-----
MIIBPjCB8aADAgECAhQjqBVgYjU8TKv5hjoekVu8O/FKHTAFBgMrZXAwFDESMBAG
A1UEAwwJc2ltdWxhdGVkMCAXDTI3MDEwMjEwNTQ1NFoYDzIxMjYxMjA5MTA1NDU0
WjAUMRIwEAYDVQQDDAlzaW11bGF0ZWQwKjAFBgMrZXADIQDqqf/MUtg8MKv0laPc
klKuROT6FXjwKagrUqAf3qhs5qNTMFEwHQYDVR0OBBYEFKpLHa/r2Yfz14JII8dF
P5gWai5dMB8GA1UdIwQYMBaAFKpLHa/r2Yfz14JII8dFP5gWai5dMA8GA1UdEwEB
/wQFMAMBAf8wBQYDK2VwA0EAOieVVqQOa4XDvxNQxHEkr3wwBS66t/jm1up7eCYP
Zykrs6cSCvCCY0BV0+zWrq1y7D/u9/Bb7LsqP5K1BLU1Ag==
-----END CERTIFICATE-----
`;

/** A host whose state is the sections that its probe would print. */
export class SimulatedHost {
  #shown: Sections = {};
  #history = '';
  readonly #manifests = new Map<string, string>();
  #command: string[] = [];

  constructor(
    private readonly address: string,
    private readonly api: SimulatedApi,
  ) {
    this.reset();
  }

  reset(): void {
    const { address } = this;
    this.#shown = {
      init: 'systemd',
      machine: 'x86_64',
      hostname: this.#name,
      'machine-id': address,
      'cgroup-v2': 'cpu cpuset memory pids',
      addresses: `2: eth0    inet ${address}/16 scope global eth0`,
      paths: '/usr/local/bin/k0s\n/var/lib/k0s\n/etc/k0s/k0s.yaml\n/etc/k0s/k0stoken',
    };
  }

  get #name(): string {
    return `host-${this.address.replaceAll('.', '-')}`;
  }

  probe(inputs: Inputs): Sections {
    const reports = 'api-ready' in this.#shown && inputs.QUERIES;
    return {
      ...this.#shown,
      time: String(Date.now() / 1000),
      'stack-files': [...this.#manifests].map(([path, digest]) => `${digest}  ${path}`).join('\n'),
      ...(reports && this.query(`${inputs.QUERIES} members`)),
      end: '',
    };
  }

  query(queries: string): Sections {
    return Object.fromEntries(split(queries).map((query) => [`api ${query}`, this.api.read(query)]));
  }

  prepare({ SERVICE = '', SHA256 = '', BINARY, INSTALL_ARGUMENTS = '', TEXTS = '' }: Inputs): void {
    this.#command = [BINARY ?? '', ...split(INSTALL_ARGUMENTS)];
    const [, config] = split(TEXTS);
    const unit = `ExecStart=${this.#command.map((word) => word.replaceAll(' ', '\\x20')).join(' ')}\n`;
    Object.assign(this.#shown, { service: SERVICE, binary: SHA256, unit, enabled: '' }, config && { config });
  }

  start({ VERSION = '' }: Inputs): Sections {
    Object.assign(this.#shown, { pid: '100', arguments: `${this.#command.join('\0')}\0` });
    if (this.#shown.service === 'k0sworker') {
      const [server] = Object.values(this.api.members).map((url) => url.replace(':2380', ':6443'));
      this.#shown['kubelet-config'] = `server: ${server}\ncertificate-authority-data: ${btoa(CA)}`;
      this.api.register(this.#name, VERSION);
      return {};
    }
    Object.assign(this.#shown, { ca: CA, 'etcd-data': '', 'api-ready': '' });
    this.api.members[this.#name] = `https://${this.address}:2380`;
    return { ca: CA };
  }

  /** The first text of a transaction is the new record. */
  transact({ SHA256 = '', TEXTS = '', ...inputs }: Inputs): void {
    const [, record] = split(TEXTS);
    Object.assign(this.#shown, { binary: SHA256, record });
    this.start(inputs);
  }

  markRoll(mark: string): void {
    this.#shown.roll = mark;
  }

  history({ ENTRY }: Inputs): Sections {
    if (!ENTRY) return { '': this.#history };
    this.#history += `${ENTRY}\n`;
    return {};
  }

  /** Returns how many files came. */
  writeStack(stack: string, calls: string): number {
    const words = split(calls.replace(/# end$/, ''));
    for (let index = 0; index < words.length; index += 3) {
      const [, name, text = ''] = words.slice(index, index + 3);
      this.#manifests.set(`${stack}/${name}`, createHash('sha256').update(text).digest('hex'));
      this.api.applyManifest(stack, text);
    }
    this.#shown['stack-names'] = `${stack}/`;
    return words.length / 3;
  }

  keepRecord(record: string): void {
    this.#shown.record = record;
  }
}
