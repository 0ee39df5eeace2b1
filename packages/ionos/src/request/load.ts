import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import {
  checkNode,
  type Diagnostic,
  entriesOf,
  nodeAt,
  nodeFromObject,
  readDocuments,
  Report,
  SecretReader,
  type SourceDocument,
  textOf,
} from '@k0sway/config';
import type { Vault } from '@k0sway/secrets';
import { type Access, addEnvironment, readAccess } from './access.js';
import { checkCounts, checkRequired, type Purpose } from './rules.js';
import { parametersSchema, poolParameters, type PoolParameters, type State } from './schema.js';
import { expandShorthand, flagNode, parameterSets } from './shapes.js';

export interface NodePoolRequest {
  state: State;
  /** These three are names or ids. */
  cluster: string;
  pool?: string;
  datacenter?: string;
  /** Only what was given. */
  wanted: PoolParameters;
  allowReplace: boolean;
  wait: boolean;
  waitSeconds: number;
  access: Access;
  warnings: Diagnostic[];
}

export interface DefineOptions {
  /** Overrides the `state` parameter. */
  purpose?: Purpose;
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** Stands in for the vault that the parameters name. */
  vault?: Vault;
  signal?: AbortSignal;
}

export interface LoadOptions extends DefineOptions {
  /** Files, folders, globs or `-`, which together describe one pool. */
  paths?: readonly string[];
  stdin?: Readable;
  /** Values from a command line, by parameter name. They override the file's. */
  flags?: Readonly<Record<string, string | boolean | undefined>>;
}

/** Reads and checks the parameters, without contacting IONOS. Throws `invalid-config`. */
export async function loadRequest(options: LoadOptions): Promise<NodePoolRequest> {
  const { paths = [], flags = {}, cwd = '.', env = process.env } = options;
  const report = new Report();
  const documents = await readDocuments({ ...options, paths, cwd: resolve(cwd), env, report });
  const [first, second] = documents.flatMap(({ node, directory }) =>
    parameterSets(node, report).map((parameters) => ({ node: parameters, directory })),
  );
  if (second) report.error(second.node, 'this is a second node pool; a run takes one');
  if (paths.length > 0 && !first && !report.failed)
    report.error({ file: paths.join(', ') }, 'the file is empty');
  report.conclude();
  const source = first ?? { node: { content: new Map(), place: { file: 'flags' } }, directory: cwd };
  for (const [key, value] of Object.entries(flags)) {
    if (value !== undefined) entriesOf(source.node).set(key, flagNode(key, value, report));
  }
  return readRequest(source, report, options);
}

/** As `loadRequest`, for parameters built in code. A `Sensitive` may stand for a secret. */
export async function defineRequest(
  parameters: object,
  options: DefineOptions = {},
): Promise<NodePoolRequest> {
  const report = new Report();
  return readRequest(
    { node: nodeFromObject(parameters, report), directory: options.cwd ?? '.' },
    report,
    options,
  );
}

async function readRequest(
  { node, directory }: SourceDocument,
  report: Report,
  { purpose, cwd = '.', env = process.env, vault, signal }: DefineOptions,
): Promise<NodePoolRequest> {
  expandShorthand(node);
  addEnvironment(entriesOf(node), env);
  const parameters = checkNode(parametersSchema, node, report);
  const stated = nodeAt(node, 'state');
  if (node.content instanceof Map) checkRequired(node, purpose ?? textOf(stated) ?? 'present', report);
  if (!parameters) throw report.toError();
  if (purpose === 'update' && parameters.state === 'absent') {
    report.error(stated, 'a pool that is to be absent cannot be updated');
  }
  checkCounts(node, parameters, report);

  const surroundings = { cwd: resolve(cwd), directory: resolve(directory), env, report, signal };
  const settings = { ...parameters.vault, path: resolve(directory, parameters.vault.path), recipients: [] };
  const secrets = new SecretReader(surroundings, settings, { vault });
  return {
    state: purpose === undefined || purpose === 'get' ? parameters.state : purpose,
    cluster: parameters.k8s_cluster,
    pool: parameters.k8s_nodepool ?? parameters.name,
    datacenter: parameters.datacenter,
    wanted: poolParameters.strip().parse(parameters),
    allowReplace: parameters.allow_replace,
    wait: parameters.wait,
    waitSeconds: parameters.wait_timeout,
    access: await readAccess(node, parameters, { env, report, secrets }),
    warnings: report.conclude(),
  };
}
