import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import type { Cluster } from '../cluster.js';
import { K0S_API_VERSION } from '../k0s/defaults.js';
import { API_VERSION } from '../schema/cluster.js';
import { readDocuments, type SourceDocument } from '../yaml/documents.js';
import { statOf } from '../yaml/files.js';
import { nodeFromObject } from '../yaml/from-object.js';
import { isAbsent, nodeAt, textOf, type YamlNode } from '../yaml/node.js';
import { type Diagnostic, formatPlace, Report } from '../yaml/report.js';
import { readCluster } from './cluster.js';
import type { Surroundings } from './context.js';
import type { SecretOptions } from './secret-reader.js';

const DEFAULT_FILES = ['k0sway.yaml', 'k0sway.yml', 'k0sctl.yaml', 'k0sctl.yml'];

export interface DefineOptions extends SecretOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

export interface LoadOptions extends DefineOptions {
  /** Files, folders, globs or `-`. Default: the first of k0sway.yaml, k0sway.yml, k0sctl.yaml and k0sctl.yml. */
  paths?: readonly string[];
  stdin?: Readable;
}

export interface LoadedCluster {
  cluster: Cluster;
  warnings: Diagnostic[];
}

/** Reads and checks a cluster file. Throws `invalid-config`, with every problem that it finds. */
export async function loadCluster(options: LoadOptions = {}): Promise<LoadedCluster> {
  const surroundings = surroundingsOf(options);
  const { report } = surroundings;
  const paths = options.paths?.length ? options.paths : [await defaultFile(surroundings)];
  const sources = await readDocuments({ ...surroundings, paths, stdin: options.stdin });
  const ofKind = (kind: DocumentKind): SourceDocument[] =>
    sources.filter(({ node }) => kindOf(node) === kind);
  const [main, ...extras] = ofKind('cluster');
  if (!main) {
    const message = `there is no document with apiVersion ${API_VERSION} and kind Cluster`;
    if (!report.failed) report.error(sources[0]?.node ?? { file: paths.join(', ') }, message);
    throw report.toError();
  }
  for (const { node } of extras) {
    report.error(node, `there can be only one Cluster; the first is at ${formatPlace(main.node.place)}`);
  }
  const documents = {
    cluster: main.node,
    configs: ofKind('config').map(({ node }) => node),
    objects: ofKind('object').map(({ node }) => node),
  };
  const cluster = await readCluster(documents, { ...surroundings, directory: main.directory }, options);
  return { cluster, warnings: report.conclude() };
}

/** As `loadCluster`, for a document built in code. Nothing is substituted, and a `Sensitive` may stand for a secret. */
export async function defineCluster(document: object, options: DefineOptions = {}): Promise<LoadedCluster> {
  const surroundings = surroundingsOf(options);
  const documents = { cluster: nodeFromObject(document, surroundings.report), configs: [], objects: [] };
  const cluster = await readCluster(documents, surroundings, options);
  return { cluster, warnings: surroundings.report.conclude() };
}

function surroundingsOf({ cwd = '.', env = process.env, signal }: DefineOptions): Surroundings {
  signal?.throwIfAborted();
  return { cwd: resolve(cwd), directory: resolve(cwd), env, signal, report: new Report() };
}

async function defaultFile({ cwd, report }: Surroundings): Promise<string> {
  for (const name of DEFAULT_FILES) if (await statOf(resolve(cwd, name))) return name;
  report.error(
    { file: cwd },
    'no k0sway.yaml or k0sctl.yaml is here; name a file with -c, or run `k0sway init`',
  );
  throw report.toError();
}

type DocumentKind = 'cluster' | 'config' | 'object';

/** A near miss counts as a Cluster, so that the schema says what is wrong with it. */
function kindOf(document: YamlNode): DocumentKind {
  const apiVersion = textOf(nodeAt(document, 'apiVersion'))?.toLowerCase() ?? '';
  const kind = textOf(nodeAt(document, 'kind'))?.toLowerCase();
  if (/^k0s(?:way|ctl)/.test(apiVersion)) return 'cluster';
  if (apiVersion === K0S_API_VERSION && kind === 'clusterconfig') return 'config';
  const listsHosts = !isAbsent(nodeAt(document, 'spec', 'hosts'));
  return listsHosts && (kind ?? 'cluster') === 'cluster' ? 'cluster' : 'object';
}
