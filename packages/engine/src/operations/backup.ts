import type { Cluster } from '@k0sway/config';
import { encryptStream } from '@k0sway/secrets';
import { createHash, randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { PassThrough, type Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { transferReporter } from '../artifacts/progress.js';
import { refusal, usageError } from '../errors.js';
import type { Selection } from '../host/select.js';
import { DAY_MS } from '../host/shell.js';
import { healthyController } from '../kube/controller.js';
import { moveToNewFile, newFilePath } from '../new-file.js';
import { hasOutsideDatastore } from '../observe/state.js';
import { inspectArchive } from '../run/archive.js';
import { runHooks } from '../run/steps/hooks.js';
import { type EngineOptions, withSession } from '../session.js';

export interface BackupOptions extends EngineOptions, Selection {
  /** Defaults to `k0s_backup_<unix seconds>.tar.gz` in the working directory. It must not exist. */
  out?: string;
  /** age public keys to encrypt it to. */
  recipients?: readonly string[];
}

export interface Backup {
  path: string;
  host: string;
  bytes: number;
  sha256: string;
  encrypted: boolean;
}

/** Read-only on the hosts. Streams a `k0s backup` archive to a private file, which appears only once it is verified. */
export function backup(cluster: Cluster, options: BackupOptions = {}): Promise<Backup> {
  return withSession(cluster, options, async (session) => {
    const { recipients = [] } = options;
    if (options.recipients?.length === 0)
      throw usageError(
        'The list of recipients is empty.',
        'For a backup that is not encrypted, leave it out.',
      );
    const encrypted = recipients.length > 0;
    const path = newFilePath(
      options.out ?? `k0s_backup_${Math.floor(Date.now() / 1000)}.tar.gz${encrypted ? '.age' : ''}`,
    );
    const { host, facts, api } = await healthyController(session, options);
    if (hasOutsideDatastore(facts.config)) {
      throw refusal(
        'outside-datastore',
        'k0s cannot back up an outside etcd or database, so the archive would hold no objects.',
        'Back the datastore up with its own tools.',
      );
    }
    await runHooks(session, host, 'backup', 'before');

    const [received, toCheck, toKeep] = [new PassThrough(), new PassThrough(), new PassThrough()];
    const content = encrypted ? await encryptStream(recipients, toKeep) : toKeep;
    received.pipe(toCheck);
    received.pipe(toKeep);
    const partial = `${path}.${randomUUID()}`;
    const failed = new AbortController();
    const signal = AbortSignal.any([session.signal, failed.signal]);
    const [, , kept] = await Promise.all([
      api
        .k0s(['backup', '--save-path', '-'], { stdout: received, timeoutMs: DAY_MS, signal, once: true })
        .then(() => received.end()),
      inspectArchive(toCheck, `The archive from ${host.name}`),
      save(content, partial, signal, transferReporter(session.emit, { host: host.name, name: 'backup' })),
    ]).catch(async (error: unknown) => {
      failed.abort();
      await rm(partial, { force: true });
      throw error;
    });
    await moveToNewFile(partial, path);
    await runHooks(session, host, 'backup', 'after');
    return { path, host: host.name, encrypted, ...kept };
  });
}

async function save(
  content: Readable,
  path: string,
  signal: AbortSignal,
  report: (bytes: number, total?: number) => void,
): Promise<Pick<Backup, 'bytes' | 'sha256'>> {
  const hash = createHash('sha256');
  let bytes = 0;
  async function* measure(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      hash.update(chunk);
      report((bytes += chunk.length));
      yield chunk;
    }
  }
  await pipeline(content, measure, createWriteStream(path, { mode: 0o600, flags: 'wx', flush: true }), {
    signal,
  });
  report(bytes, bytes);
  return { bytes, sha256: hash.digest('hex') };
}
