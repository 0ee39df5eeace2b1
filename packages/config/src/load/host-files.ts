import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { reveal } from '@k0sway/secrets';
import type { FileSource, HostFile } from '../cluster.js';
import { sha256Of } from '../digest.js';
import type { FileFields } from '../schema/files.js';
import { findFiles, statOf } from '../yaml/files.js';
import { nodeAt, textOf, type YamlNode } from '../yaml/node.js';
import { type Context, expandHome } from './context.js';
import { referenceOf } from './secret-reader.js';

interface Source {
  source: FileSource;
  /** Its path below `dstDir`. */
  name: string | undefined;
  mode: number;
}

export async function readHostFiles(
  entries: readonly FileFields[],
  list: YamlNode,
  context: Context,
): Promise<HostFile[]> {
  const files = new Map<string, HostFile>();
  for (const [index, fields] of entries.entries()) {
    const node = nodeAt(list, index);
    for (const file of await readEntry(fields, node, context)) {
      if (files.has(file.destination)) {
        context.report.warn(node, `this replaces an earlier entry for ${file.destination}`);
      }
      files.set(file.destination, file);
    }
  }
  return [...files.values()];
}

async function readEntry(fields: FileFields, node: YamlNode, context: Context): Promise<HostFile[]> {
  const { dst, dstDir, perm, dirPerm: directoryMode = 0o755, user, group, restart } = fields;
  const refuse = (where: YamlNode, message: string): [] => {
    context.report.error(where, message);
    return [];
  };
  checkMode(nodeAt(node, 'perm'), context);
  checkMode(nodeAt(node, 'dirPerm'), context);
  if (fields.src ? fields.data : fields.data === undefined)
    return refuse(node, 'a file needs either src or data');
  const sources = await readSources(fields, node, context);
  if (!dst && !dstDir) return refuse(node, 'a file needs dst or dstDir');
  if (dst && sources.length > 1)
    return refuse(nodeAt(node, 'dst'), '"src" matches several files; use dstDir');
  if (dst && ((!dstDir && !dst.startsWith('/')) || dst.endsWith('/'))) {
    return refuse(nodeAt(node, 'dst'), '"dst" must be the absolute path of a file');
  }
  return sources.flatMap(({ source, name, mode }) => {
    const target = dst ?? name;
    if (!target) return refuse(node, 'this file has no name; give it a dst');
    if (/\p{Cc}/u.test(target)) return refuse(node, 'a file name must not hold control characters');
    const destination = posix.join(dst?.startsWith('/') ? '/' : (dstDir ?? '/'), target);
    return { source, destination, mode: perm ?? mode, directoryMode, user, group, restart };
  });
}

async function readSources(
  { src, name, sha256 }: FileFields,
  node: YamlNode,
  context: Context,
): Promise<Source[]> {
  const { report } = context;
  const verify = (digest: string): void => {
    if (digest !== sha256)
      report.error(nodeAt(node, 'sha256'), "this is not the digest of the file's content");
  };
  if (!src) {
    const given = nodeAt(node, 'data');
    const secret = given.secret || referenceOf(given);
    const data = (secret ? await context.secrets.read(given, { verbatim: true }) : textOf(given)) ?? '';
    if (sha256 && (!secret || context.secrets.resolves)) verify(sha256Of(reveal(data)));
    return [{ source: { from: 'data', data }, name, mode: secret ? 0o600 : 0o644 }];
  }
  if (src.includes('://')) {
    if (!sha256) report.warn(nodeAt(node, 'src'), 'with no sha256, this download cannot be verified');
    const path = src
      .replace(/[?#].*/, '')
      .split('/')
      .slice(3);
    return [{ source: { from: 'url', url: src, sha256 }, name: path.at(-1), mode: 0o644 }];
  }
  const found = await findFiles(expandHome(src, context), context.directory, { glob: '**/*', hidden: true });
  if (found.length === 0) report.error(nodeAt(node, 'src'), `no file matches ${src}`);
  const sources: Source[] = [];
  for (const { path, name } of found) {
    if (sha256) verify(await fileDigest(path, context.signal));
    sources.push({
      source: { from: 'path', path },
      name,
      mode: ((await statOf(path))?.mode ?? 0o644) & 0o777,
    });
  }
  return sources;
}

async function fileDigest(path: string, signal: AbortSignal | undefined): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash, { signal });
  return hash.digest('hex');
}

/** A number is the mode's value, so `644` without its leading zero is not what it seems. */
function checkMode(node: YamlNode, { report }: Context): void {
  const { content, spelling = '' } = node;
  if (/^0\d*[89]/.test(spelling)) report.error(node, 'an octal mode has no digits above 7');
  if (typeof content !== 'number' || node.place.line === undefined || !/^[1-7][0-7]{2,3}$/.test(spelling))
    return;
  const message = `${spelling} is decimal, and means mode 0${content.toString(8)}; write 0${spelling} for octal`;
  if (content > 0o777) report.error(node, message);
  else if (/^[45][045]{2}$/.test(spelling)) report.warn(node, message);
}
