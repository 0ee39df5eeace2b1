import { posix } from 'node:path';
import type { Host, Role } from '../cluster.js';
import type { Credentials, NodeMarks, NodePreparation, Program } from '../node.js';
import { runsPods } from '../roles.js';
import { type NodeFields, nodeSchema, type ProgramFields } from '../schema/node.js';
import { poolSchema } from '../schema/pool.js';
import { soundPart } from '../yaml/check.js';
import { isAbsent, nodeAt, type YamlNode } from '../yaml/node.js';
import { type Context, localPath } from './context.js';
import { kernelSettings } from './kernel.js';
import { mergeMarks } from './marks.js';

type Own = Pick<Host, 'role' | 'pool' | 'reset'> & Partial<NodeMarks>;

/** A host's `node` blocks, merged. */
interface Merged {
  fields: NodeFields;
  /** Where the value that won was written. */
  sourceOf: (field: keyof NodeFields) => YamlNode;
}

/** The host's `node` fields win over its pool's, and those over the cluster's. */
export async function readPreparation(
  own: Own,
  host: YamlNode,
  spec: YamlNode,
  context: Context,
): Promise<Pick<Host, 'node' | 'marks' | 'reset'>> {
  const pool = nodeAt(spec, 'pools', own.pool ?? '');
  const blocks = [spec, pool, host]
    .map((holder) => nodeAt(holder, 'node'))
    .filter((block) => !isAbsent(block));
  const fields: NodeFields = {};
  for (const block of blocks) Object.assign(fields, soundPart(nodeSchema, block));
  const sourceOf = (field: string): YamlNode =>
    blocks.map((block) => nodeAt(block, field)).findLast((node) => !isAbsent(node)) ?? host;
  return {
    node: blocks.length > 0 ? await readNode({ fields, sourceOf }, own.role, context) : undefined,
    marks: mergeMarks(soundPart(poolSchema, pool) ?? {}, own, fields.discoveryTag),
    reset: own.reset || fields.ensure === 'absent',
  };
}

async function readNode(merged: Merged, role: Role, context: Context): Promise<NodePreparation> {
  const { fields } = merged;
  const { manageKubelet = true, certPath = '/var/lib/kubelet/pki' } = fields;
  const pods = runsPods(role);
  return {
    manageKubelet,
    ...kernelSettings(fields, pods),
    crictl: pods ? programOf(fields.crictl, context) : undefined,
    simpleCni: pods ? simpleCniOf(fields, context) : undefined,
    controlPlaneUrl: fields.controlPlaneUrl,
    caCert: fields.caCert ?? posix.join(certPath, 'ca.pem'),
    join: role === 'worker' && manageKubelet ? await readJoin(merged, context) : undefined,
    proxy: pods ? await readProxy(merged, context) : undefined,
  };
}

function programOf(given: boolean | ProgramFields | undefined, context: Context): Program | undefined {
  if (!given) return undefined;
  const { path, sha256 = {}, ...rest }: ProgramFields = given === true ? {} : given;
  return { ...rest, sha256, path: path && localPath(path, context) };
}

function simpleCniOf({ simpleCni }: NodeFields, context: Context): NodePreparation['simpleCni'] {
  if (!simpleCni) return undefined;
  const { plugins = true, subnet } = simpleCni === true ? {} : simpleCni;
  return { plugins: programOf(plugins, context), subnet };
}

async function readJoin({ fields, sourceOf }: Merged, context: Context): Promise<Credentials | undefined> {
  const { auth = 'bootstrap', token } = fields;
  if (auth === 'bootstrap' && token === undefined) return undefined;
  return readCredentials({ ...fields, auth }, sourceOf('token'), sourceOf('auth'), context);
}

async function readProxy(
  { fields: { proxy }, sourceOf }: Merged,
  context: Context,
): Promise<NodePreparation['proxy']> {
  if (!proxy || proxy.auth === 'incluster') return undefined;
  const source = sourceOf('proxy');
  const credentials = await readCredentials(
    { ...proxy, auth: proxy.auth },
    nodeAt(source, 'token'),
    source,
    context,
  );
  return credentials && { ...credentials, program: programOf(proxy.binary, context) ?? { sha256: {} } };
}

async function readCredentials(
  { auth, token, cert, key }: Pick<NodeFields, 'token' | 'cert' | 'key'> & Pick<Credentials, 'auth'>,
  tokenNode: YamlNode,
  place: YamlNode,
  { report, secrets }: Context,
): Promise<Credentials | undefined> {
  if (auth === 'cert' && cert && key) return { auth, cert, key };
  if (auth !== 'cert' && token !== undefined) {
    const secret = await secrets.read(tokenNode);
    return secret && { auth, token: secret };
  }
  report.error(place, `"auth: ${auth}" needs ${auth === 'cert' ? '"cert" and "key"' : '"token"'} beside it`);
  return undefined;
}
