import { type ValueMap, writeYaml } from '@k0sway/config';
import * as z from 'zod';
import { badInput } from '../errors.js';
import { CLUSTER_LABEL } from './cluster-api.js';
import type { ContentSource } from './schema.js';

type DataKind = 'Secret' | 'ConfigMap';
export type Data = ReadonlyMap<string, Buffer>;

/** Finds a Secret or ConfigMap in one namespace. */
export type DataLookup = (kind: DataKind, name: string) => Promise<Data | undefined>;

export interface Manifest extends ValueMap {
  apiVersion: string;
  kind: string;
  metadata: ValueMap & { name: string; namespace: string };
}

const entries = z.record(z.string(), z.string()).default({});
const encodedEntries = z
  .record(z.string(), z.string().regex(/^[A-Za-z0-9+/\s]*[=\s]*$/, 'must be base64'))
  .default({});

function decode(map: Record<string, string>, encoding: BufferEncoding): [string, Buffer][] {
  return Object.entries(map).map(([key, text]) => [key, Buffer.from(text, encoding)]);
}

export const dataSchemas: Record<DataKind, z.ZodType<Data>> = {
  Secret: z
    .object({ data: encodedEntries, stringData: entries })
    .transform(({ data, stringData }) => new Map([...decode(data, 'base64'), ...decode(stringData, 'utf8')])),
  ConfigMap: z
    .object({ data: entries, binaryData: encodedEntries })
    .transform(({ data, binaryData }) => new Map([...decode(binaryData, 'base64'), ...decode(data, 'utf8')])),
};

export async function readContent(
  { secretRef, configMapRef }: ContentSource,
  lookup: DataLookup,
): Promise<Buffer> {
  const kind = secretRef ? 'Secret' : 'ConfigMap';
  const { name = '', key = '' } = secretRef ?? configMapRef ?? {};
  const data = await lookup(kind, name);
  const content = data?.get(key);
  if (content) return content;
  const message = data ? `${kind} "${name}" has no key "${key}".` : `${kind} "${name}" was not found.`;
  const hint = 'It must be in the same namespace as the config; offline, among the files that are read.';
  throw badInput('missing-content', message, hint);
}

/** A Secret as Cluster API's contract has it. */
export function clusterSecret(
  cluster: { name?: string; namespace: string },
  name: string,
  data: Readonly<Record<string, string | undefined>>,
  metadata: ValueMap & { labels?: ValueMap } = {},
): Manifest {
  const labels = { [CLUSTER_LABEL]: cluster.name, ...metadata.labels };
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'cluster.x-k8s.io/secret',
    metadata: { ...metadata, name, namespace: cluster.namespace, labels },
    data: encodeData(data),
  };
}

export function encodeData(data: Readonly<Record<string, string | undefined>>): ValueMap {
  return Object.fromEntries(
    Object.entries(data).map(([key, text]) => [key, text && Buffer.from(text).toString('base64')]),
  );
}

export function yamlStream(objects: readonly ValueMap[]): string {
  return objects.map(writeYaml).join('---\n');
}
