import { buffer } from 'node:stream/consumers';
import { createGzip } from 'node:zlib';
import type { Cluster } from '@k0sway/config';
import { messageOf, replaceFile } from '@k0sway/secrets';
import pMap from 'p-map';
import { pack } from 'tar-stream';
import { sha256 } from '../digest.js';
import { scrub } from '../host/scrub.js';
import { selectHosts, type Selection } from '../host/select.js';
import { newFilePath } from '../new-file.js';
import { observe } from '../observe/observe.js';
import { evidenceFrom, type Piece } from '../report/evidence.js';
import { type EngineOptions, withSession } from '../session.js';

const PIECES_AT_ONCE = 30;

export interface SupportBundleOptions extends EngineOptions, Selection {
  /** Defaults to `k0sway-support-<unix seconds>.tar.gz` in the working directory. It must not exist. */
  out?: string;
  /** Of each host's log. Defaults to 2,000. */
  lines?: number;
}

export interface SupportBundle {
  path: string;
  bytes: number;
  sha256: string;
  files: string[];
  /** What could not be collected. The bundle lists it too. */
  missing: { file: string; reason: string }[];
}

/** Read-only. Gathers what it takes to diagnose a cluster, redacted. A broken host or API costs only its own part. */
export function supportBundle(cluster: Cluster, options: SupportBundleOptions = {}): Promise<SupportBundle> {
  return withSession(cluster, options, async (session) => {
    const path = newFilePath(options.out ?? `k0sway-support-${Math.floor(Date.now() / 1000)}.tar.gz`);
    const selected = selectHosts(cluster, options);
    const observation = await observe(session, cluster.hosts, { details: true });

    const files = new Map<string, string>();
    const missing: SupportBundle['missing'] = [];
    const collect = async ([file, read]: Piece): Promise<void> => {
      try {
        files.set(file, await read());
      } catch (error) {
        session.signal.throwIfAborted();
        missing.push({ file, reason: scrub(messageOf(error), session.redactor) });
      }
    };
    await pMap(evidenceFrom(session, observation, selected, options.lines), collect, {
      concurrency: PIECES_AT_ONCE,
    });
    if (missing.length > 0) files.set('missing.json', `${JSON.stringify(missing, null, 2)}\n`);

    const archive = await archiveOf(files);
    await replaceFile(path, archive);
    return { path, bytes: archive.length, sha256: sha256(archive), files: [...files.keys()].sort(), missing };
  });
}

function archiveOf(files: ReadonlyMap<string, string>): Promise<Buffer> {
  const tar = pack();
  for (const [name, text] of files) tar.entry({ name: `k0sway-support/${name}`, mode: 0o600 }, text);
  tar.finalize();
  return buffer(tar.pipe(createGzip()));
}
