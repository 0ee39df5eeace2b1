import { type Cluster, DISCOVERY_LABEL, type Host } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';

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

export function goesBy(host: Host, name: string): boolean {
  const address = loginAddress(host);
  const port = ('port' in host.connection && host.connection.port) || 22;
  return [host.name, host.hostname, address, withPort(address, port)].includes(name);
}

export function selectHosts({ hosts }: Cluster, selection: Selection): Host[] {
  const { pool, tag } = selection;
  const named = new Set(
    selection.hosts?.length ? selection.hosts.map((name) => hostNamed(hosts, name)) : hosts,
  );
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
