import type { Sensitive } from '@k0sway/secrets';
import type { ImageBundle, K0s } from '../cluster.js';
import { decodeJoinToken } from '../k0s/join-token.js';
import { compareVersions } from '../k0s/version.js';
import { type K0sFields, k0sSchema } from '../schema/k0s.js';
import { soundPart } from '../yaml/check.js';
import { nodeAt, type YamlNode } from '../yaml/node.js';
import { type Context, locate } from './context.js';
import { readK0sConfig } from './k0s-config.js';

const OLDEST_KNOWN = 'v1.30.0';

/** `configNode` is `spec.k0s.config` with the ClusterConfig documents merged in. */
export async function readK0s(
  node: YamlNode,
  configNode: YamlNode,
  context: Context,
): Promise<K0s | undefined> {
  const { env, report, secrets } = context;
  const config = await readK0sConfig(configNode, context);
  const fields = soundPart(k0sSchema, node);
  if (!fields) return undefined;
  const { version, versionChannel, sha256 = {}, mirror, dynamicConfig } = fields;
  if (version && compareVersions(version, OLDEST_KNOWN) < 0) {
    report.warn(nodeAt(node, 'version'), `k0sway is made for k0s ${OLDEST_KNOWN} and later`);
  }
  if (!version && fields.sha256) {
    report.warn(nodeAt(node, 'sha256'), 'a digest fits one version only; state "version" too');
  }
  const ambientToken = env.K0S_DOWNLOAD_TOKEN ? secrets.keep(env.K0S_DOWNLOAD_TOKEN) : undefined;
  return {
    version,
    versionChannel,
    sha256,
    mirror: mirror?.replace(/\/+$/, ''),
    downloadToken: (await secrets.read(nodeAt(node, 'downloadToken'))) ?? ambientToken,
    dynamicConfig,
    config,
    joinToken: await readJoinToken(nodeAt(node, 'joinToken'), context),
    imageBundles: await Promise.all(
      fields.imageBundles.map((bundle, index) =>
        readBundle(bundle, nodeAt(node, 'imageBundles', index), context),
      ),
    ),
  };
}

async function readJoinToken(node: YamlNode, { secrets, report }: Context): Promise<Sensitive | undefined> {
  const joinToken = await secrets.read(node);
  if (!joinToken || !secrets.resolves) return joinToken;
  try {
    const { role, token } = decodeJoinToken(joinToken);
    secrets.keep(token.reveal());
    if (role !== 'worker')
      report.error(node, '"joinToken" is for a controller; create one with --role worker');
  } catch {
    report.error(node, '"joinToken" must be the whole output of `k0s token create`');
  }
  return secrets.keep(joinToken.reveal().trim());
}

async function readBundle(
  bundle: K0sFields['imageBundles'][number],
  node: YamlNode,
  context: Context,
): Promise<ImageBundle> {
  if (typeof bundle === 'string') return { from: 'release', sha256: {} };
  const { path, url = '', sha256 = {} } = bundle;
  if (path) return { from: 'path', path: await locate(path, nodeAt(node, 'path'), context), sha256 };
  if (!bundle.sha256) context.report.warn(node, 'with no sha256, this download will be refused');
  return { from: 'url', url, sha256 };
}
