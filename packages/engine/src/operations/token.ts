import { type Cluster, encodeJoinToken } from '@k0sway/config';
import type { Sensitive } from '@k0sway/secrets';
import { ambiguousAddresses, privateAddressesOf } from '../declare/addresses.js';
import { serverForControllers, serverForWorkers } from '../declare/endpoints.js';
import type { Selection } from '../host/select.js';
import { healthyController } from '../kube/controller.js';
import { newToken, registerToken, type TokenRole } from '../kube/tokens.js';
import { type EngineOptions, withSession } from '../session.js';
import { noteDeed } from '../loop/history.js';

const DEFAULT_LIFETIME_MS = 3_600_000;

export interface TokenOptions extends EngineOptions, Selection {
  /** Defaults to `worker`. A controller's token yields the cluster's CA key. */
  role?: TokenRole;
  /** Defaults to an hour. */
  lifetimeMs?: number;
}

export interface IssuedToken {
  /** `k0s token invalidate` takes this. */
  id: string;
  role: TokenRole;
  server: string;
  expiresAt: string;
  token: Sensitive;
}

/** Destructive. Adds a join token to the cluster, for a host that k0sway does not manage. */
export function createToken(cluster: Cluster, options: TokenOptions = {}): Promise<IssuedToken> {
  return withSession(cluster, options, async (session) => {
    const { role = 'worker', lifetimeMs = DEFAULT_LIFETIME_MS } = options;
    const controller = await healthyController(session, options);
    const { config } = controller.facts;
    const sponsor = {
      ...controller,
      config,
      privateAddresses: privateAddressesOf(controller, ambiguousAddresses([], config), config),
    };
    const server = role === 'worker' ? serverForWorkers(sponsor) : serverForControllers(sponsor);
    const token = newToken(lifetimeMs);
    session.redactor.add(token.token);
    await registerToken(controller.api, token, role, 'issued');
    await noteDeed(
      session,
      controller.host,
      `Issue the ${role} token ${token.id}, until ${token.expiresAt.toISOString()}`,
    );
    const encoded = encodeJoinToken({ role, server, caCertificate: controller.ca, token: token.token });
    return { id: token.id, role, server, expiresAt: token.expiresAt.toISOString(), token: encoded };
  });
}
