import { type Cluster, DISCOVERY_LABEL, type Host } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';
import { usageError } from '../errors.js';

export interface Selection {
  /** Host names, or addresses with or without a port. Absent: every host. */
  hosts?: readonly string[];
  pool?: string;
  /** A `node.discoveryTag`. */
  tag?: string;
}

/** The address by which we reach the host. */
export function loginAddress({ connection }: Host): string {
  return connection.type === 'local' ? '127.0.0.1' : connection.address;
}

export function withPort(address: string, port: number | string): string {
  return `${address.includes(':') ? `[${address}]` : address}:${port}`;
}

function addressesOf(host: Host): string[] {
  const address = loginAddress(host);
  const port = ('port' in host.connection && host.connection.port) || 22;
  return [address, withPort(address, port)];
}

export function goesBy(host: Host, name: string): boolean {
  return [host.name, host.hostname, ...addressesOf(host)].includes(name);
}

/** Absent for a host that the file knows only by its address, which may change. */
export function givenName(host: Host): string | undefined {
  return addressesOf(host).includes(host.name) ? host.hostname : host.name;
}

/** An empty selector comes of an unset variable, or a search that found nothing. Only an absent one means all. */
export function requireSelectors({ hosts, pool, tag }: Selection): void {
  const isName = (name: unknown): boolean => typeof name === 'string' && name.trim() !== '';
  const isSound = {
    hosts: hosts === undefined || (Array.isArray(hosts) && hosts.length > 0 && hosts.every(isName)),
    pool: pool === undefined || isName(pool),
    tag: tag === undefined || isName(tag),
  };
  const [selector] = Object.entries(isSound).find(([, sound]) => !sound) ?? [];
  if (selector)
    throw usageError(`The selector \`${selector}\` names nothing.`, 'To select every host, leave it out.');
}

export function selectHosts({ hosts }: Cluster, selection: Selection): Host[] {
  requireSelectors(selection);
  const { pool, tag } = selection;
  const named = new Set(selection.hosts?.map((name) => hostNamed(hosts, name)) ?? hosts);
  const selected = hosts.filter(
    (host) =>
      named.has(host) &&
      (!pool || host.pool === pool) &&
      (!tag || host.marks.labels[DISCOVERY_LABEL] === tag),
  );
  if (selected.length > 0) return selected;
  const wanted = [pool && `is in the pool ${pool}`, tag && `has the tag ${tag}`]
    .filter(Boolean)
    .join(' and ');
  throw new K0swayError('unknown-host', `No host ${wanted}.`, { kind: 'usage' });
}

export function hostNamed(hosts: readonly Host[], name: string): Host {
  const [match, ...others] = hosts.filter((host) => goesBy(host, name));
  if (match && others.length === 0) return match;
  const cause = match ? `Several hosts go by ${name}.` : `The file has no host ${name}.`;
  const choices = (match ? [match, ...others] : hosts).slice(0, 20).map((host) => host.name);
  throw new K0swayError('unknown-host', cause, {
    kind: 'usage',
    hint: `Name one of: ${choices.join(', ')}.`,
  });
}
