import { type Host, type ValueMap, writeYaml } from '@k0sway/config';
import { REDACTED, type Redactor } from '@k0sway/secrets';
import { compareCluster } from '../compare/compare.js';
import { declare } from '../declare/declare.js';
import { isSecretField, scrub } from '../host/scrub.js';
import { apiOf, noApi } from '../kube/api.js';
import type { KubeObject } from '../kube/objects.js';
import { PATHS } from '../kube/paths.js';
import { type History, historyIn } from '../loop/history.js';
import type { HostFacts, Observation, ObservedHost } from '../observe/facts.js';
import type { Session } from '../session.js';
import { readLog } from './log.js';
import { statusFrom } from './status.js';

/** A file of a support bundle, and how to get its text. */
export type Piece = [file: string, read: () => string | Promise<string>];

/** Values under these keys are the user's own, and may be secrets that the file never marked as such. */
const OPAQUE = /^(values|environment|env|annotations)$/;

/** Only named fields are taken. Secrets, manifests, pod specs and the values of differences never are. */
export function evidenceFrom(
  session: Session,
  observation: Observation,
  selected: readonly Host[],
  lines = 2000,
): Piece[] {
  const json = (data: unknown): string => shareableJson(data, session.redactor);
  const list = async (path: string, pick: (item: Listed) => unknown): Promise<string> => {
    if (!observation.live) throw noApi();
    const answer = await apiOf(session, observation.hosts).get<{ items: Listed[] }>(path);
    return json(answer?.items.map(pick) ?? []);
  };
  const differences = async (): Promise<string> => {
    const outlook = { scope: 'all', selected: chosen, inOrder: false } as const;
    const found = compareCluster(await declare(session, observation, outlook));
    return json(found.map(({ host, subject, item, key, moved }) => ({ host, subject, item, key, moved })));
  };
  const chosen = new Set(selected);
  const reached = observation.hosts.filter(({ host }) => chosen.has(host));
  const history = (): Promise<History> =>
    historyIn(
      session,
      reached.map(({ host }) => host),
    );
  return [
    ['status.json', async () => json(await statusFrom(session, observation, selected))],
    ['differences.json', differences],
    ['history.json', async () => json((await history()).entries)],
    ['cluster/nodes.json', () => list(PATHS.nodes, nodeSummary)],
    ['cluster/pods.json', () => list('/api/v1/pods', podSummary)],
    ['cluster/events.json', () => list('/api/v1/events', eventSummary)],
    ...reached.flatMap((observed) => hostPieces(session, observed, lines)),
    ...observation.unreachable
      .filter(({ host }) => chosen.has(host))
      .map(({ host, error }): Piece => [folderOf(host), () => Promise.reject(error)]),
  ];
}

function folderOf({ name }: Host): string {
  return `hosts/${encodeURIComponent(name).replace(/^\./, '%2E')}`;
}

function hostPieces(session: Session, { host, facts }: ObservedHost, lines: number): Piece[] {
  const folder = folderOf(host);
  const { config } = facts;
  const pieces: Piece[] = [
    [`${folder}/facts.json`, () => shareableJson(factsSummary(facts), session.redactor)],
    [`${folder}/k0s.log`, async () => `${(await readLog(session, host, { lines })).lines.join('\n')}\n`],
  ];
  if (config) pieces.push([`${folder}/k0s.yaml`, () => shareableYaml(config, session.redactor)]);
  return pieces;
}

/** `Sensitive` values, such as k0s's own secret fields, hide themselves. */
export function shareableJson(data: unknown, redactor: Redactor): string {
  const withoutCredentials = (key: string, value: unknown): unknown => {
    if (OPAQUE.test(key) || isSecretField(key)) return REDACTED;
    return typeof value === 'string' ? scrub(value, redactor) : value;
  };
  return `${JSON.stringify(redactor.value(data), withoutCredentials, 2)}\n`;
}

function shareableYaml(config: ValueMap, redactor: Redactor): string {
  return scrub(writeYaml(JSON.parse(shareableJson(config, redactor)) as ValueMap), redactor);
}

function factsSummary(facts: HostFacts): object {
  const { machine, node, paths, binary, unit, process, certificates, details } = facts;
  const { datastore, etcdVersion, kubeletServer, apiReady, transaction } = facts;
  return {
    machine,
    node: { modules: node.modules, sysctls: node.sysctls, firewall: node.firewall },
    k0s: { paths, binary, unit, process, datastore, etcdVersion, kubeletServer, apiReady, transaction },
    certificates,
    details,
  };
}

type Listed = KubeObject & { spec?: { nodeName?: string }; status?: unknown } & Record<string, unknown>;

function nodeSummary({ metadata: { name, labels }, spec, status }: Listed): object {
  return { name, labels, spec, status };
}

function podSummary({ metadata: { namespace, name }, spec, status }: Listed): object {
  return { namespace, name, node: spec?.nodeName, status };
}

function eventSummary(event: Listed): object {
  const { lastTimestamp, eventTime, type, reason, involvedObject, message, count } = event;
  return { time: lastTimestamp ?? eventTime, type, reason, involvedObject, message, count };
}
