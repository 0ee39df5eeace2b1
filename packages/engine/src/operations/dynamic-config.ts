import type { Cluster } from '@k0sway/config';
import { K0swayError, messageOf, Sensitive } from '@k0sway/secrets';
import { parse, stringify } from 'yaml';
import { refusal } from '../errors.js';
import type { Selection } from '../host/select.js';
import type { KubeApi } from '../kube/api.js';
import { healthyController } from '../kube/controller.js';
import type { KubeObject } from '../kube/objects.js';
import { PATHS } from '../kube/paths.js';
import { untilAborted } from '../listeners.js';
import { type EngineOptions, type Session, withSession } from '../session.js';

export interface ConfigEvent {
  time?: string;
  type?: string;
  reason?: string;
  message?: string;
}

interface KubeEvent extends Omit<ConfigEvent, 'time'> {
  involvedObject?: { kind?: string };
  lastTimestamp?: string;
  eventTime?: string;
}

/** Read-only. How k0s fared with the latest changes to the dynamic configuration, oldest first. */
export function configStatus(
  cluster: Cluster,
  options: EngineOptions & Selection = {},
): Promise<ConfigEvent[]> {
  return withSession(cluster, options, async (session) => {
    const { api } = await liveConfig(session, options);
    const events =
      (await api.get<{ items: KubeEvent[] }>(`${PATHS.systemEvents}?fieldSelector=involvedObject.name%3Dk0s`))
        ?.items ?? [];
    const shown = events.map(({ lastTimestamp, eventTime, type, reason, message }) => ({
      time: lastTimestamp ?? eventTime,
      type,
      reason,
      message,
    }));
    return session.redactor.value(shown.sort((a, b) => (a.time ?? '').localeCompare(b.time ?? '')));
  });
}

/** Destructive. Hands the live ClusterConfig to `edit` as YAML, and stores what comes back unless it has moved since. */
export function editConfig(
  cluster: Cluster,
  options: EngineOptions & Selection & { edit: (text: Sensitive) => Promise<Sensitive> },
): Promise<{ changed: boolean }> {
  return withSession(cluster, options, async (session) => {
    const { api, config } = await liveConfig(session, options);
    const { name, namespace, resourceVersion, labels, annotations } = config.metadata;
    const before = stringify(
      { ...config, metadata: { name, namespace, resourceVersion, labels, annotations } },
      { version: '1.1' },
    );
    const after = (await untilAborted(session.signal, () => options.edit(new Sensitive(before)))).reveal();
    if (after === before) return { changed: false };
    await api.kubectl(['replace', '--raw', `${PATHS.clusterConfig}?fieldValidation=Strict`, '-f', '-'], {
      stdin: asJson(after),
    });
    return { changed: true };
  });
}

async function liveConfig(
  session: Session,
  selection: Selection,
): Promise<{ api: KubeApi; config: KubeObject }> {
  const { api } = await healthyController(session, selection);
  const config = await api.get<KubeObject>(PATHS.clusterConfig);
  if (config) return { api, config };
  throw refusal(
    'not-dynamic',
    'The cluster does not use dynamic configuration.',
    'Set spec.k0s.dynamicConfig, or edit the cluster file and apply it.',
  );
}

function asJson(text: string): Sensitive {
  try {
    return new Sensitive(JSON.stringify(parse(text, { version: '1.1' })));
  } catch (error) {
    throw new K0swayError(
      'invalid-config',
      `The edited configuration is not YAML: ${messageOf(error).split('\n')[0]}`,
      { kind: 'usage' },
    );
  }
}
