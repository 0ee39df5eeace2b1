import { transportError } from '../errors.js';
import type { Keyring } from '../node-ssh/keyring.js';
import type { NodeSshLink } from '../node-ssh/link.js';
import type { Link } from '../shell/link.js';
import { Cache } from '../support/cache.js';
import { SystemSshLink } from '../system-ssh/link.js';
import { SystemConfig } from '../system-ssh/config.js';
import { SshConfig } from './config.js';
import type { Context } from './context.js';
import { type Identities, IdentityFinder } from './identities.js';
import { hopBefore } from './jumps.js';
import { needsSystemSsh } from './needs-system-ssh.js';
import { aliasOf, ownSettings, type RemoteConnection, resolveTarget, type Target } from './target.js';

const MAX_HOPS = 10;

export interface Route {
  target: Target;
  identities: Identities;
  via: Route | undefined;
  /** The ssh_config file to give to system ssh. Set on every hop of a route that needs it. */
  systemConfig?: string;
}

/** Chooses between node-ssh and system ssh, and shares bastions between the links. */
export class Router {
  readonly context: Context;
  readonly #config: SshConfig;
  readonly #systemConfig: SystemConfig;
  readonly #identities: IdentityFinder;
  readonly #nodeBastions = new Cache<NodeSshLink>();
  readonly #systemBastions = new Cache<SystemSshLink>();
  #keyring: Keyring | undefined;

  constructor(context: Context) {
    this.context = context;
    this.#config = new SshConfig(context.home);
    this.#systemConfig = new SystemConfig(context);
    this.#identities = new IdentityFinder(context.home);
  }

  async route(connection: RemoteConnection): Promise<Route> {
    const route = connection.type === 'ssh' ? await this.#nodeRoute(connection, 0) : 'the openSSH setting';
    if (typeof route !== 'string') return route;
    this.context.debug(connection.address, `using system ssh for ${route}`);
    return this.#systemRoute(connection, route, 0);
  }

  async link(route: Route): Promise<Link> {
    if (route.systemConfig) return this.#systemLink(route);
    const [{ NodeSshLink }, { Keyring }] = await Promise.all([
      import('../node-ssh/link.js'),
      import('../node-ssh/keyring.js'),
    ]);
    const keyring = (this.#keyring ??= new Keyring(this.context));
    const make = (hop: Route): NodeSshLink => {
      const { via } = hop;
      const bastion = via && this.#nodeBastions.obtain(identify(via), () => make(via));
      return new NodeSshLink({ ...hop, bastion, keyring, context: this.context });
    };
    return make(route);
  }

  async close(): Promise<void> {
    const bastions = [...this.#nodeBastions.values(), ...this.#systemBastions.values()];
    this.#nodeBastions.clear();
    this.#systemBastions.clear();
    await Promise.all(bastions.map((link) => link.close()));
    this.context.scratch.remove();
  }

  /** A route, or the reason why only system ssh can follow it. */
  async #nodeRoute(connection: RemoteConnection, depth: number): Promise<Route | string> {
    const settings = ownSettings(connection, this.context);
    for (const path of this.context.configFiles) this.#config.apply(path, aliasOf(connection), settings);
    const target = resolveTarget(connection, settings, this.context);
    const identities = await this.#identities.find(target);
    const reason = needsSystemSsh(target, identities, this.context);
    if (reason) return reason;
    const hop = previousHop(target, depth);
    const via = hop && (await this.#nodeRoute(hop, depth + 1));
    return typeof via === 'string' ? via : { target, identities, via };
  }

  async #systemRoute(connection: RemoteConnection, reason: string, depth: number): Promise<Route> {
    const { settings, path } = await this.#systemConfig.evaluate(connection, reason);
    const target = resolveTarget(connection, settings, this.context);
    const hop = previousHop(target, depth);
    const via = hop && (await this.#systemRoute(hop, reason, depth + 1));
    return { target, identities: await this.#identities.find(target), via, systemConfig: path };
  }

  #systemLink(route: Route): SystemSshLink {
    const { via } = route;
    const bastion = via && this.#systemBastions.obtain(identify(via), () => this.#systemLink(via));
    return new SystemSshLink(route, bastion, this.context);
  }
}

function identify({ target }: Route): string {
  return JSON.stringify(target.connection);
}

function previousHop(target: Target, depth: number): RemoteConnection | undefined {
  if (depth <= MAX_HOPS) return hopBefore(target);
  throw transportError('invalid-connection', `The way to ${target.label} has more than ${MAX_HOPS} jumps`, {
    hint: 'Check that ProxyJump in your ssh_config does not apply to the jump host itself.',
  });
}
