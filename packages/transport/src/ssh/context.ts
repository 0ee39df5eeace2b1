import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Sensitive } from '@k0sway/secrets';
import { Cache } from '../support/cache.js';
import { Scratch } from '../support/scratch.js';
import { Semaphore } from '../support/semaphore.js';
import type { TransportEvent } from '../transport.js';
import { KnownHostsFile, type Marker } from './known-hosts.js';
import type { Target } from './target.js';

// sshd starts to drop logins at 10 pending ones, and others may be logging in too.
const HANDSHAKES_PER_ENDPOINT = 4;
// Past this, handshakes would time out while they wait for our own CPU.
const HANDSHAKES_IN_ALL = 128;

export interface ConnectorOptions {
  onEvent?(event: TransportEvent): void;
  /** Gives HOME, SSH_AUTH_SOCK and SSH_KNOWN_HOSTS, and is the environment of local programs. */
  env?: NodeJS.ProcessEnv;
  /** Defaults to /etc/ssh/ssh_config. */
  systemSshConfig?: string;
  /** Called once for an encrypted key that the agent lacks. */
  askPassphrase?(keyPath: string): Promise<Sensitive>;
}

/** What the connections of one connector share. */
export class Context {
  readonly env: NodeJS.ProcessEnv;
  readonly home: string;
  readonly configFiles: readonly string[];
  readonly scratch = new Scratch();
  readonly handshakes = new Semaphore(HANDSHAKES_IN_ALL);
  readonly #options: ConnectorOptions;
  readonly #endpoints = new Cache<Semaphore>();
  readonly #knownHosts = new Cache<KnownHostsFile>();
  readonly #passphrases = new Cache<Promise<Sensitive | undefined>>();
  readonly #prompt = new Semaphore(1);

  constructor(options: ConnectorOptions) {
    this.#options = options;
    this.env = options.env ?? process.env;
    this.home = this.env.HOME ?? homedir();
    this.configFiles = [join(this.home, '.ssh', 'config'), options.systemSshConfig ?? '/etc/ssh/ssh_config'];
  }

  emit(event: TransportEvent): void {
    this.#options.onEvent?.(event);
  }

  debug(label: string, message: string): void {
    this.emit({ type: 'debug', message: `${label}: ${message}` });
  }

  endpoint({ host, port }: Target): Semaphore {
    return this.#endpoints.obtain(`${host} ${port}`, () => new Semaphore(HANDSHAKES_PER_ENDPOINT));
  }

  knownHosts(path: string): KnownHostsFile {
    return this.#knownHosts.obtain(path, () => new KnownHostsFile(path));
  }

  knownHostsOf(target: Target): KnownHostsFile[] {
    const paths = target.scan ? [] : [...target.userKnownHosts, ...target.globalKnownHosts];
    return paths.map((path) => this.knownHosts(path));
  }

  knownKeys(target: Target, marker?: Marker): string[] {
    return this.knownHostsOf(target).flatMap((file) => file.keys(target.hostKeyName, marker));
  }

  /** After a refusal, so that a key that is trusted in the meantime is seen. */
  forgetKnownHosts(): void {
    this.#knownHosts.clear();
  }

  passphrase(keyPath: string): Promise<Sensitive | undefined> {
    return this.#passphrases.obtain(keyPath, async () => {
      const leave = await this.#prompt.enter();
      try {
        return await this.#options.askPassphrase?.(keyPath);
      } finally {
        leave();
      }
    });
  }
}
