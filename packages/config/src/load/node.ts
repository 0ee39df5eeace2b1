import { posix } from 'node:path';
import type { Host } from '../cluster.js';
import {
  type Credentials,
  DISCOVERY_LABEL,
  type NodeMarks,
  type NodePreparation,
  type Program,
} from '../node.js';
import { runsPods } from '../roles.js';
import { type NodeFields, nodeSchema, type ProgramFields } from '../schema/node.js';
import { poolSchema } from '../schema/pool.js';
import { isAbsent, nodeAt, type YamlNode } from '../yaml/node.js';
import { type Context, localPath, soundPart } from './context.js';

const MODULES = ['overlay', 'br_netfilter'];
const SYSCTLS = {
  'net.bridge.bridge-nf-call-iptables': '1',
  'net.bridge.bridge-nf-call-ip6tables': '1',
  'net.ipv4.ip_forward': '1',
  'net.ipv6.conf.all.forwarding': '1',
};

type Preparation = Pick<Host, 'node' | 'marks' | 'reset'>;
type Own = Pick<Host, 'role' | 'pool' | 'reset'> & Partial<NodeMarks>;

/** The host's `node` fields win over its pool's, and those over the cluster's. */
export async function readPreparation(
  own: Own,
  host: YamlNode,
  spec: YamlNode,
  context: Context,
): Promise<Preparation> {
  const pool = nodeAt(spec, 'pools', own.pool ?? '');
  const blocks = [spec, pool, host]
    .map((holder) => nodeAt(holder, 'node'))
    .filter((block) => !isAbsent(block));
  const fields = blocks.reduce<NodeFields>(
    (merged, block) => ({ ...merged, ...soundPart(nodeSchema, block) }),
    {},
  );
  const sourceOf = (name: string): YamlNode =>
    blocks.map((block) => nodeAt(block, name)).findLast((node) => !isAbsent(node)) ?? host;

  const ofPool = isAbsent(pool) ? undefined : soundPart(poolSchema, pool);
  const taints = [...(ofPool?.taints ?? []), ...(own.taints ?? [])];
  const marks = {
    labels: {
      ...ofPool?.labels,
      ...own.labels,
      ...(fields.discoveryTag && { [DISCOVERY_LABEL]: fields.discoveryTag }),
    },
    annotations: { ...ofPool?.annotations, ...own.annotations },
    taints: [...new Map(taints.map((taint) => [`${taint.key}:${taint.effect}`, taint])).values()],
  };
  const node = blocks.length > 0 ? await readNode(fields, own, sourceOf, context) : undefined;
  return { node, marks, reset: own.reset || fields.ensure === 'absent' };
}

async function readNode(
  fields: NodeFields,
  { role }: Own,
  sourceOf: (name: string) => YamlNode,
  context: Context,
): Promise<NodePreparation> {
  const {
    manageKubelet = true,
    kernelModules = true,
    sysctls = true,
    firewall,
    simpleCni,
    proxy,
    controlPlaneUrl,
  } = fields;
  const pods = runsPods(role);
  const standard = pods && manageKubelet;
  const program = (given: boolean | ProgramFields | undefined): Program | undefined =>
    pods ? programOf(given, context) : undefined;
  const cni = simpleCni === true ? {} : simpleCni;
  const joins =
    role === 'worker' &&
    manageKubelet &&
    (fields.token !== undefined || (fields.auth ?? 'bootstrap') !== 'bootstrap');
  const proxyCredentials =
    pods && proxy && proxy.auth !== 'incluster'
      ? await readCredentials(
          { ...proxy, auth: proxy.auth },
          nodeAt(sourceOf('proxy'), 'token'),
          sourceOf('proxy'),
          context,
        )
      : undefined;
  return {
    manageKubelet,
    kernelModules: [
      ...new Set([
        ...(standard && kernelModules ? MODULES : []),
        ...(manageKubelet && Array.isArray(kernelModules) ? kernelModules : []),
      ]),
    ],
    sysctls: {
      ...(standard && sysctls && SYSCTLS),
      ...(manageKubelet && typeof sysctls === 'object' && sysctls),
    },
    firewall: manageKubelet && firewall ? (firewall === true ? 'detect' : firewall) : undefined,
    crictl: program(fields.crictl),
    simpleCni: pods && cni ? { plugins: program(cni.plugins ?? true), subnet: cni.subnet } : undefined,
    controlPlaneUrl,
    caCert: fields.caCert ?? posix.join(fields.certPath ?? '/var/lib/kubelet/pki', 'ca.pem'),
    join: joins
      ? await readCredentials(
          { ...fields, auth: fields.auth ?? 'bootstrap' },
          sourceOf('token'),
          sourceOf('auth'),
          context,
        )
      : undefined,
    proxy: proxyCredentials && {
      ...proxyCredentials,
      program: programOf(proxy?.binary, context) ?? { sha256: {} },
    },
  };
}

function programOf(given: boolean | ProgramFields | undefined, context: Context): Program | undefined {
  if (!given) return undefined;
  const { path, sha256 = {}, ...rest }: ProgramFields = given === true ? {} : given;
  return { ...rest, sha256, path: path && localPath(path, context) };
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
