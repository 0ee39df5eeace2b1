import { dirname, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { displayPath, findFiles, readText, statOf } from './files.js';
import { descendants, entriesOf, type YamlNode } from './node.js';
import { parseYaml } from './parse.js';
import type { Report } from './report.js';

const STDIN = '-';

export interface ReadOptions {
  /** Files, folders, globs or `-`; one value may hold several, split by commas. */
  paths: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdin?: Readable;
  report: Report;
  signal?: AbortSignal;
}

export interface SourceDocument {
  node: YamlNode;
  /** What its relative paths start from. */
  directory: string;
}

/** Every document of the inputs, in order, with variables filled in. */
export async function readDocuments(options: ReadOptions): Promise<SourceDocument[]> {
  const { cwd, env, report } = options;
  const documents: SourceDocument[] = [];
  for (const path of await inputFiles(options)) {
    const piped = path === STDIN;
    const file = piped ? '<stdin>' : displayPath(path, cwd);
    const text = await readText(piped ? (options.stdin ?? process.stdin) : path, { file }, options);
    const directory = piped ? cwd : dirname(path);
    for (const node of parseYaml(text ?? '', { file, report, env })) documents.push({ node, directory });
  }
  return documents;
}

async function inputFiles({ paths, cwd, report }: ReadOptions): Promise<Set<string>> {
  const files = new Set<string>();
  const unmatched: string[] = [];
  for (const value of paths) {
    for (const pattern of await splitAtCommas(value, cwd)) {
      const found = await filesFor(pattern, cwd);
      if (found.length === 0) unmatched.push(pattern);
      for (const path of found) files.add(path);
    }
  }
  for (const file of unmatched) {
    if (files.size > 0) report.warn({ file }, 'no such file');
    else report.error({ file }, 'no such file');
  }
  return files;
}

/** A comma may also belong to a glob's braces, or to a file's name. */
async function splitAtCommas(value: string, cwd: string): Promise<string[]> {
  return value.includes('{') || (await statOf(resolve(cwd, value))) ? [value] : value.split(',');
}

async function filesFor(pattern: string, cwd: string): Promise<string[]> {
  if (pattern === STDIN) return [STDIN];
  if (pattern === '') return [];
  const found = await findFiles(pattern, cwd, { glob: '**/*.{yml,yaml}', hidden: false });
  return found.map(({ path }) => path);
}

/** Removes the top-level keys that are there only to hold anchors. */
export function dropAnchorHolders(document: YamlNode, fields: readonly string[]): void {
  const entries = entriesOf(document);
  for (const [key, node] of entries) {
    if (fields.includes(key)) continue;
    const holdsAnchor = [...descendants(node)].some(({ anchored }) => anchored);
    if (holdsAnchor || key.startsWith('x-') || key.startsWith('.')) entries.delete(key);
  }
}
