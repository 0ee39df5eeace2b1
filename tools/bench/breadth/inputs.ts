import { createHash } from 'node:crypto';
import { Readable, Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { encryptStream, ownRecipient } from '@k0sway/secrets';
import { stringify } from 'yaml';
import { addressOf, clusterDocument } from '../scale/document.js';
import type { Scratch } from './case.js';

export const MIB = 1024 * 1024;

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

export function secretText(index: number): string {
  return createHash('sha256').update(String(index)).digest('base64');
}

export function discard(): Writable {
  return new Writable({ write: (_chunk, _encoding, done) => done() });
}

/** Hosts with the fields that real files repeat on each. */
export async function hostsDocument(count: number, scratch: Scratch): Promise<object> {
  await scratch.write('key', '');
  await scratch.write('files/registry.toml', 'version = 2\n');
  const document = clusterDocument(count, { pools: { main: { labels: { tier: 'web' } } } });
  const hosts = document.spec.hosts.map((host, index) => ({
    ...host,
    ssh: { ...host.ssh, user: 'ops', keyPath: 'key' },
    privateAddress: addressOf(index),
    installFlags: ['--debug', '--labels=zone=a'],
    files: [{ src: 'files', dstDir: '/etc/k0s/containerd.d' }],
  }));
  return { ...document, spec: { ...document.spec, hosts } };
}

/** One controller whose environment has a value for each index. */
export function environmentDocument(count: number, value: (index: number) => unknown): object {
  const document = clusterDocument(1);
  const environment = Object.fromEntries(times(count, (index) => [`NAME_${index}`, value(index)]));
  return { ...document, spec: { hosts: [{ ...document.spec.hosts[0], environment }] } };
}

export async function stackDocument(count: number, scratch: Scratch): Promise<object> {
  for (let index = 0; index < count; index++) {
    const data = Object.fromEntries(times(20, (key) => [`key-${key}`, secretText(key)]));
    const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: `item-${index}` }, data };
    await scratch.write(`stack/${index}.yaml`, stringify(object));
  }
  return clusterDocument(3, { manifests: { many: { src: 'stack' } } });
}

export async function writeCluster(document: object, scratch: Scratch): Promise<void> {
  await scratch.write('k0sway.yaml', stringify(document, { aliasDuplicateObjects: false }));
}

/** A cluster file that refers to every key of its age vault. */
export async function writeVaultCluster(count: number, scratch: Scratch): Promise<void> {
  const secrets = Object.fromEntries(times(count, (index) => [`key-${index}`, secretText(index)]));
  const plain = Readable.from([Buffer.from(JSON.stringify({ version: 1, secrets }))]);
  await scratch.write(
    'k0sway.vault.age',
    await buffer(await encryptStream([await ownRecipient(scratch)], plain)),
  );
  await writeCluster(
    environmentDocument(count, (index) => ({ vault: `key-${index}` })),
    scratch,
  );
}
