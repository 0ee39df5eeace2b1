import ssh2, { type AnyAuthMethod, type ParsedKey } from 'ssh2';
import type { Identities } from '../ssh/identities.js';
import type { KeyFile } from '../ssh/key-files.js';
import { fingerprintOf } from '../ssh/known-hosts.js';
import { isPlainKey } from '../ssh/needs-system-ssh.js';
import type { Target } from '../ssh/target.js';
import type { Keyring } from './keyring.js';

/** The ways to log in, best first. What is configured leads, since sshd allows only a few tries. */
export class Credentials {
  /** For the error message. */
  readonly tried: string[] = [];
  readonly #target: Target;
  readonly #keyring: Keyring;
  readonly #untriedInAgent: Set<string>;
  readonly #triedKeys = new Set<string>();
  readonly #methods: AsyncGenerator<AnyAuthMethod, void>;
  #allowed: readonly string[] | null = null;

  constructor(target: Target, identities: Identities, keyring: Keyring) {
    this.#target = target;
    this.#keyring = keyring;
    this.#untriedInAgent = new Set(identities.inAgent.filter(isPlainKey));
    this.#methods = this.#all(identities);
  }

  /** `allowed` is what the server says can go on; it is unknown before the first try. */
  async next(allowed: readonly string[] | null): Promise<AnyAuthMethod | undefined> {
    this.#allowed = allowed;
    return (await this.#methods.next()).value ?? undefined;
  }

  async *#all({ named, defaults }: Identities): AsyncGenerator<AnyAuthMethod, void> {
    const fromAgent = !this.#target.settings.flag('identitiesonly');
    for (const file of named) yield* this.#file(file);
    yield* this.#password();
    for (const key of fromAgent ? this.#untriedInAgent : [])
      yield* this.#agentKey(key, `agent key ${fingerprintOf(key)}`);
    // Encrypted keys go last, so that nobody is asked for a passphrase in vain.
    for (const file of defaults.toSorted((a, b) => Number(a.encrypted) - Number(b.encrypted)))
      yield* this.#file(file);
  }

  async *#file(file: KeyFile): AsyncGenerator<AnyAuthMethod, void> {
    const { connection, user } = this.#target;
    const name = file.path ?? 'the inline key';
    if (!this.#allows('publickey') || (file.publicKey && this.#triedKeys.has(file.publicKey))) return;
    if ((file.encrypted || !file.privateText) && file.publicKey && this.#untriedInAgent.has(file.publicKey)) {
      return yield* this.#agentKey(file.publicKey, name);
    }
    const key = await this.#keyring.unlock(
      file,
      connection.type === 'ssh' ? connection.passphrase : undefined,
    );
    this.tried.push(typeof key === 'string' ? `${name} (${key})` : name);
    if (typeof key === 'string') return;
    this.#markTried(key.getPublicSSH().toString('base64'));
    yield { type: 'publickey', username: user, key };
  }

  *#agentKey(key: string, name: string): Generator<AnyAuthMethod, void> {
    if (!this.#allows('publickey')) return;
    this.#markTried(key);
    this.tried.push(name);
    const agent = new ssh2.OpenSSHAgent(this.#target.agentSocket ?? '');
    agent.getIdentities = (done) =>
      done(null, [ssh2.utils.parseKey(Buffer.from(key, 'base64')) as ParsedKey]);
    yield { type: 'agent', username: this.#target.user, agent };
  }

  *#password(): Generator<AnyAuthMethod, void> {
    const { connection, user: username } = this.#target;
    const password = connection.type === 'ssh' ? connection.password?.reveal() : undefined;
    if (password === undefined) return;
    this.tried.push('the password');
    if (this.#allows('password')) yield { type: 'password', username, password };
    // Where both are on they check the same password, and a second failure only brings a lockout nearer.
    if (this.#allows('password') || !this.#allows('keyboard-interactive')) return;
    yield {
      type: 'keyboard-interactive',
      username,
      prompt: (_name, _instructions, _language, prompts, answer) =>
        answer(prompts.map(({ echo }) => (echo ? '' : password))),
    };
  }

  #markTried(key: string): void {
    this.#untriedInAgent.delete(key);
    this.#triedKeys.add(key);
  }

  #allows(method: string): boolean {
    return this.#allowed?.includes(method) ?? true;
  }
}
