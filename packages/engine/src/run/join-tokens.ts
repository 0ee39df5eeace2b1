import { encodeJoinToken } from '@k0sway/config';
import type { Redactor, Sensitive } from '@k0sway/secrets';
import type { KubeApi } from '../kube/api.js';
import { type BootstrapToken, newToken, registerToken, revokeToken, type TokenRole } from '../kube/tokens.js';

const LIFETIME_MS = 15 * 60_000;
/** A token is handed out only while it has this long left. */
const USEFUL_LIFE_MS = 10 * 60_000;

/** The run's own tokens: made when first needed, shared by the hosts of one role, and revoked at the end. */
export class JoinTokens {
  readonly #current = new Map<TokenRole, { token: BootstrapToken; registered: Promise<void> }>();
  readonly #ids: string[] = [];

  constructor(
    private readonly api: KubeApi,
    private readonly redactor: Redactor,
  ) {}

  async get(role: TokenRole, server: string, caCertificate: string): Promise<Sensitive> {
    let current = this.#current.get(role);
    if (!current || current.token.expiresAt.getTime() - Date.now() < USEFUL_LIFE_MS) {
      const token = newToken(LIFETIME_MS);
      this.redactor.add(token.token.map((text) => text.slice(token.id.length + 1)));
      this.#ids.push(token.id);
      current = { token, registered: registerToken(this.api, token, role, 'run') };
      this.#current.set(role, current);
    }
    await current.registered;
    const encoded = encodeJoinToken({ role, server, caCertificate, token: current.token.token });
    this.redactor.add(encoded);
    return encoded;
  }

  async revoke(leftovers: readonly string[]): Promise<void> {
    await Promise.all([...this.#ids, ...leftovers].map((id) => revokeToken(this.api, id)));
  }
}
