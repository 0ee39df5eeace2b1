import { posix } from 'node:path';
import { messageOf, reveal, Sensitive } from '@k0sway/secrets';
import type { FileSource, HostFile } from '../cluster.js';
import { sha256Of } from '../digest.js';
import type { FileFields } from '../schema/files.js';
import { nodeAt, textOf, type YamlNode } from '../yaml/node.js';
import { type Context, expandHome } from './context.js';
import { checkMode } from './file-mode.js';
import { isSecret } from './secret-reader.js';
import { DEFAULT_PATHS } from '../k0s/defaults.js';

const WRONG_DIGEST = "this is not the digest of the file's content";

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
  dataDir: string = DEFAULT_PATHS.dataDir,
): Promise<HostFile[]> {
  const files = new Map<string, HostFile>();
  for (const [index, fields] of entries.entries()) {
    const node = nodeAt(list, index);
    for (const file of await readEntry(fields, node, context)) {
      if (files.has(file.destination)) {
        context.report.warn(node, `this replaces an earlier entry for ${file.destination}`);
      }
      if (isManifest(file.destination, dataDir) && (await isBlank(file.source, context)))
        context.report.error(
          node,
          `${file.destination} would be empty, and k0s would delete the objects that it held`,
        );
      files.set(file.destination, file);
    }
  }
  return [...files.values()];
}

function isManifest(destination: string, dataDir: string): boolean {
  return (
    destination.endsWith('.yaml') && posix.dirname(posix.dirname(destination)) === `${dataDir}/manifests`
  );
}

async function isBlank(source: FileSource, { files }: Context): Promise<boolean> {
  if (source.from === 'url') return false;
  const text = source.from === 'data' ? reveal(source.data) : await files.text(source.path);
  return !/^[ \t]*(?!#|---)\S/m.test(text.replace(/^\uFEFF/, ''));
}

async function readEntry(fields: FileFields, node: YamlNode, context: Context): Promise<HostFile[]> {
  const { dst, dstDir, perm, dirPerm: directoryMode = 0o755, user, group, restart } = fields;
  const refuse = (where: YamlNode, message: string): [] => {
    context.report.error(where, message);
    return [];
  };
  checkMode(nodeAt(node, 'perm'), context.report);
  checkMode(nodeAt(node, 'dirPerm'), context.report);
  const [both, neither] = [fields.src && fields.data, !fields.src && fields.data === undefined];
  if (both || neither) return refuse(node, 'a file needs either src or data');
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

async function readSources(fields: FileFields, node: YamlNode, context: Context): Promise<Source[]> {
  const { src, sha256 } = fields;
  if (!src) return [await dataSource(fields, node, context)];
  if (!src.includes('://')) return localSources(src, sha256, node, context);
  if (!sha256) context.report.warn(nodeAt(node, 'src'), 'with no sha256, this download cannot be verified');
  return [{ source: { from: 'url', url: src, sha256 }, name: fileNameIn(src), mode: 0o644 }];
}

/** `URL` would not do: it refuses a token such as `%p` in a host name. */
function fileNameIn(url: string): string | undefined {
  const [, , , ...path] = url.replace(/[?#].*/, '').split('/');
  return path.at(-1);
}

async function dataSource(
  { name, sha256 }: FileFields,
  node: YamlNode,
  { secrets, report }: Context,
): Promise<Source> {
  const given = nodeAt(node, 'data');
  const secret = isSecret(given);
  const text = textOf(given) ?? '';
  const written = given.holdsSecret ? new Sensitive(text) : text;
  const data = secret ? ((await secrets.read(given, { verbatim: true })) ?? '') : written;
  const known = !secret || secrets.resolves;
  if (sha256 && known && sha256Of(reveal(data)) !== sha256)
    report.error(nodeAt(node, 'sha256'), WRONG_DIGEST);
  return { source: { from: 'data', data }, name, mode: secret || given.holdsSecret ? 0o600 : 0o644 };
}

async function localSources(
  src: string,
  sha256: string | undefined,
  node: YamlNode,
  context: Context,
): Promise<Source[]> {
  const { files, report, signal } = context;
  const found = await files.matching(expandHome(src, context));
  if (found.length === 0) report.error(nodeAt(node, 'src'), `no file matches ${src}`);
  const sources: Source[] = [];
  for (const { path, name } of found) {
    try {
      if (sha256 && (await files.sha256(path)) !== sha256) report.error(nodeAt(node, 'sha256'), WRONG_DIGEST);
    } catch (error) {
      signal?.throwIfAborted();
      report.error(nodeAt(node, 'src'), `cannot read the file: ${messageOf(error)}`);
    }
    const mode = (await files.stat(path))?.mode ?? 0o644;
    sources.push({ source: { from: 'path', path }, name, mode: mode & 0o777 });
  }
  return sources;
}
