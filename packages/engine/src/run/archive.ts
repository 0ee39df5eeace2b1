import { createReadStream } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import { PassThrough, type Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { decryptStream, K0swayError, messageOf, Sensitive } from '@k0sway/secrets';
import { extract, pack } from 'tar-stream';
import { kindQuery } from '../kube/identity.js';

const CONFIG = 'k0s.yaml';
/** k0s archives its configuration under the name that the file has on the host. */
const ANY_CONFIG = /^[^/]+\.(ya?ml|conf)$/;
const MANIFEST = /^manifests\/([^/]+)\/[^/]+\.yaml$/;
const CA = 'pki/ca.crt';
const CHART_MANIFEST = /^manifests\/helm\/-?\d+_helm_extension_(.+)\.yaml$/;
const DATASTORES: Readonly<Record<string, 'etcd' | 'kine'>> = {
  'etcd-snapshot.db': 'etcd',
  'kine-state-backup.db': 'kine',
};

export interface ArchiveContents {
  datastore: 'etcd' | 'kine';
  datastoreBytes: number;
  caCertificate: string;
  config?: Sensitive;
  /** Those that k0s had written a manifest for, as it does up to 1.35. */
  charts: string[];
  /** The kinds of object in the stacks that were asked about. */
  stackKinds: string[];
}

export interface RestoreSource {
  path: string;
  identityFile?: string;
  env?: NodeJS.ProcessEnv;
  contents?: ArchiveContents;
}

/** Reads a `k0s backup` archive to its end, which checks its checksum and that it holds a cluster. */
export async function inspectArchive(
  archive: Readable,
  name: string,
  stacks: readonly string[] = [],
): Promise<ArchiveContents> {
  const kinds = new Set<string>();
  const found: Partial<ArchiveContents> = {};
  const charts: string[] = [];
  const entries = extract();
  const read = async (): Promise<void> => {
    for await (const entry of entries) {
      const path = pathOf(entry.header);
      const { size } = entry.header;
      if (size && DATASTORES[path])
        Object.assign(found, { datastore: DATASTORES[path], datastoreBytes: size });
      charts.push(...(CHART_MANIFEST.exec(path)?.slice(1) ?? []));
      if (path === CA) found.caCertificate = await text(entry);
      else if (ANY_CONFIG.test(path)) found.config = new Sensitive(await text(entry));
      else if (stacks.includes(MANIFEST.exec(path)?.[1] ?? ''))
        kindsIn(await text(entry)).forEach((kind) => kinds.add(kind));
      else entry.resume();
    }
  };
  try {
    await Promise.all([pipeline(archive, createGunzip({ chunkSize: 1 << 20 }), entries), read()]);
  } catch (error) {
    throw badArchive(`${name} is not a whole k0s backup: ${messageOf(error)}.`);
  }
  const { datastore, datastoreBytes = 0, caCertificate, config } = found;
  if (!datastore || !caCertificate) throw badArchive(`${name} holds no ${datastore ? 'CA' : 'datastore'}.`);
  return { datastore, datastoreBytes, caCertificate, config, charts, stackKinds: [...kinds] };
}

function kindsIn(manifest: string): string[] {
  return parseAllDocuments(manifest, { logLevel: 'silent' }).flatMap((document) => {
    const [apiVersion, kind] = [document.get('apiVersion'), document.get('kind')];
    const query =
      typeof apiVersion === 'string' && typeof kind === 'string' ? kindQuery({ apiVersion, kind }) : '';
    return /^[\w.-]+$/.test(query) ? query : [];
  });
}

export async function openArchive({ path, identityFile, env }: RestoreSource): Promise<Readable> {
  const start = await text(createReadStream(path, { end: 31 })).catch((error: unknown) => {
    throw new K0swayError('unreadable-file', `Could not read ${path}: ${messageOf(error)}`, {
      kind: 'usage',
    });
  });
  const file = createReadStream(path, { highWaterMark: 1 << 20 });
  return start.startsWith('age-encryption.org/') ? decryptStream(file, { identityFile, env }) : file;
}

/** k0s gives the restored member the address in the archive's k0s.yaml, so that file is replaced by the host's own. */
export function withConfig(archive: Readable, config: Sensitive): Readable {
  const [entries, repacked, output] = [extract(), pack(), new PassThrough()];
  const copy = async (): Promise<void> => {
    for await (const entry of entries) {
      if (ANY_CONFIG.test(pathOf(entry.header))) entry.resume();
      else await pipeline(entry, repacked.entry(entry.header));
    }
    repacked.entry({ name: CONFIG, mode: 0o600 }, config.reveal());
    repacked.finalize();
  };
  Promise.all([
    pipeline(archive, createGunzip(), entries),
    copy(),
    pipeline(repacked, createGzip({ level: 1 }), output),
  ]).catch((error: Error) => output.destroy(error));
  return output;
}

function pathOf({ name }: { name: string }): string {
  return name.replace(/^\.?\//, '');
}

function badArchive(message: string): K0swayError {
  return new K0swayError('bad-backup', message, {
    hint: 'It cannot be restored from. Take, or choose, another.',
  });
}
