import { isDeepStrictEqual } from 'node:util';
import { isK0swayError, K0swayError, messageOf, Sensitive } from '@k0sway/secrets';
import { CLUSTER_API_GROUP, type Owner, PAUSED_ANNOTATION } from '../resources/cluster-api.js';
import { dataSchemas } from '../resources/data.js';
import type { ConfigKind, Status } from '../resources/schema.js';
import { type Obstacle, statusOf, TOKEN_KEY } from '../resources/status.js';
import { DAY_MS } from '../time.js';
import { type ApiObject, tolerate } from './api.js';
import { type Context, isReady, type Member, WAITING, waiting } from './context.js';
import { renewKubeconfigs } from './credentials.js';
import { generateSecret } from './generate.js';
import { corePath, pathOf } from './paths.js';
import { keepToken, revokeToken } from './tokens.js';

export interface Outcome {
  becameReady?: boolean;
  obstacle?: Obstacle;
  /** When to look again, if nothing changes. */
  againMs?: number;
}

/** Brings one config to readiness, and looks after its token. Every step can be repeated. */
export async function reconcile(context: Context, object: ApiObject): Promise<Outcome> {
  const { namespace, annotations = {}, deletionTimestamp } = object.metadata;
  const owner = ownerOf(context, object);
  const cluster = context.clusters.get(namespace, owner?.clusterName ?? '');
  if (!owner || !cluster || cluster.paused || PAUSED_ANNOTATION in annotations) return {};
  const leaving = owner.deleting || deletionTimestamp !== undefined;
  try {
    const { endpoint } = cluster;
    if (!endpoint) throw waiting('The Cluster has no control plane endpoint.');
    const member = { object, owner, cluster: { ...cluster, endpoint } };
    const secret = await secretOf(context, member, leaving);
    if (!secret) return {};
    const tokenMs = await tendToken(context, member, secret, leaving);
    if (leaving) return {};
    await writeStatus(context, object);
    const becameReady = !isReady(object);
    if (object.kind !== 'K0sControllerConfig') return { becameReady, againMs: tokenMs };
    await renewKubeconfigs(context, cluster);
    return { becameReady, againMs: tokenMs ?? DAY_MS };
  } catch (error) {
    context.api.signal?.throwIfAborted();
    const obstacle = obstacleOf(error);
    // A ready config stays ready: a machine may be using its data.
    if (!isReady(object) && !leaving) await writeStatus(context, object, obstacle).catch(tolerate(409));
    return { obstacle };
  }
}

function ownerOf({ owners }: Context, { metadata }: ApiObject): Owner | undefined {
  for (const { apiVersion, kind, name } of metadata.ownerReferences ?? []) {
    const isOwner =
      apiVersion.startsWith(`${CLUSTER_API_GROUP}/`) && (kind === 'Machine' || kind === 'MachinePool');
    if (isOwner) return owners[kind].get(metadata.namespace, name);
  }
  return undefined;
}

/** Data is made once. A Secret that an earlier attempt stored is taken up as it is, with its token. */
async function secretOf(context: Context, member: Member, leaving: boolean): Promise<ApiObject | undefined> {
  const { object, owner, cluster } = member;
  const { name, namespace, uid } = object.metadata;
  if (object.kind === 'K0sWorkerConfig' && !cluster.initialized && !isReady(object) && !leaving) {
    throw waiting('The control plane is not initialized.');
  }
  const stored = await context.api.find(corePath('Secret', namespace, name));
  if (stored?.metadata.ownerReferences?.some((reference) => reference.uid === uid)) return stored;
  // A ready config whose Secret was deleted gets a new one only while its machine has yet to boot.
  const isSettled = isReady(object) && (stored || owner.provisioned || owner.hasNode);
  if (leaving || isSettled) return undefined;
  if (stored)
    throw new K0swayError('secret-taken', `Secret "${name}" exists, and belongs to something else.`);
  return context.api.create(await generateSecret(context, member));
}

/** Keeps the token valid until its machine has joined. Returns when to look at it again. */
async function tendToken(
  context: Context,
  member: Member,
  secret: ApiObject,
  leaving: boolean,
): Promise<number | undefined> {
  const { api, workloads, tokenLifetimeMs: lifetimeMs } = context;
  const { object, owner, cluster } = member;
  const kept = dataSchemas.Secret.parse(secret).get(TOKEN_KEY);
  if (!kept) return undefined;
  const token = new Sensitive(kept.toString());
  if (owner.hasNode || leaving) {
    await workloads.use(cluster, (workload) => revokeToken(workload, token));
    await api.patch(pathOf(secret), { data: { [TOKEN_KEY]: null } }).catch(tolerate(404));
    return undefined;
  }
  const kind = object.kind as ConfigKind;
  // A controller may never have a node. Once its machine runs, its token is left to expire.
  if (kind === 'K0sControllerConfig' && owner.provisioned && isReady(object)) return undefined;
  const request = { token, kind, configName: object.metadata.name, lifetimeMs };
  await workloads.use(cluster, (workload) => keepToken(workload, request));
  return Math.min(lifetimeMs / 3, DAY_MS);
}

function obstacleOf(error: unknown): Obstacle {
  if (!isK0swayError(error) || error.code === 'kubernetes-api') {
    return { reason: 'InternalError', message: messageOf(error) };
  }
  const reason =
    error.code === WAITING ? 'WaitingForControlPlaneInitialization' : 'DataSecretGenerationFailed';
  return { reason, message: error.message };
}

async function writeStatus({ api }: Context, object: ApiObject, obstacle?: Obstacle): Promise<void> {
  const { name, resourceVersion } = object.metadata;
  const status = statusOf(name, obstacle, object.status as Status | undefined);
  if (isDeepStrictEqual(status, object.status)) return;
  // Our copy may be behind, and an obstacle must not overwrite a readiness that we have yet to see.
  await api.patch(`${pathOf(object)}/status`, { status, metadata: obstacle && { resourceVersion } });
}
