import { type Cluster, parseK0sConfig, valueAt, type ValueMap } from '@k0sway/config';
import { Sensitive } from '@k0sway/secrets';
import type { Sections } from '../host/sections.js';
import type { Variables } from '../host/variables.js';
import { Answers } from '../kube/answers.js';
import { identityOf, kindQuery } from '../kube/identity.js';
import type { AutopilotPlan, KubeChart, KubeNode, KubeObject, KubePod } from '../kube/objects.js';
import { PATHS } from '../kube/paths.js';
import { schemaOf } from '../kube/schema.js';
import type { ClusterFacts, EtcdMember } from './facts.js';

/** As etcd gives it, where a member that has not started has no name; or as k0s does. */
type MemberList = { name?: string; peerURLs: [string]; isLearner?: boolean }[] | Record<string, string>;

const TOKEN_ID_LENGTH = 6;

/** Listed whenever there are stacks, because pruning one of these destroys data. */
const PRECIOUS_KINDS = [
  'Namespace.v1.',
  'Secret.v1.',
  'PersistentVolume.v1.',
  'PersistentVolumeClaim.v1.',
  'StatefulSet.v1.apps',
  'CustomResourceDefinition.v1.apiextensions.k8s.io',
];

const COMMON_KINDS = [
  'ConfigMap.v1.',
  'Service.v1.',
  'ServiceAccount.v1.',
  'DaemonSet.v1.apps',
  'Deployment.v1.apps',
];

/** The kinds of object to list, so as to see all that the stacks hold. */
export function stackKinds({ stacks }: Pick<Cluster, 'stacks'>): string[] {
  const kinds = stacks.flatMap(({ files }) => files.flatMap(({ objects }) => objects.map(kindQuery)));
  return stacks.length === 0 ? [] : [...new Set([...kinds, ...PRECIOUS_KINDS])].sort();
}

/** Each query starts a process, so the kinds that every cluster has share one. An unknown kind would fail them all. */
export function kindQueries(kinds: readonly string[]): string[] {
  const isCertain = (kind: string): boolean => PRECIOUS_KINDS.includes(kind) || COMMON_KINDS.includes(kind);
  const { certain = [], others = [] } = Object.groupBy(kinds, (kind) =>
    isCertain(kind) ? 'certain' : 'others',
  );
  return certain.length > 0 ? [certain.join(), ...others] : others;
}

/** What the probe asks of the API. */
export function clusterQueries(cluster: Cluster): Variables {
  const { objects } = cluster;
  const always = [PATHS.nodes, PATHS.systemPods, PATHS.ourTokens];
  return {
    CONFIG_QUERY: PATHS.clusterConfig,
    SCHEMA_QUERY: PATHS.clusterConfigDefinition,
    CHARTS_QUERY: PATHS.charts,
    AUTOPILOT_QUERY: PATHS.autopilotPlans,
    CHARTS_WANTED: valueAt(cluster.k0s.config, 'spec', 'extensions') !== undefined,
    QUERIES: [...always, ...kindQueries(stackKinds(cluster)), ...(objects.length > 0 ? ['objects'] : [])],
    OBJECTS: objects.map((object) => JSON.stringify(identityOf(object))).join('\n'),
  };
}

export function parseCluster(host: string, sections: Sections): ClusterFacts {
  const answers = new Answers(host, sections);
  const dynamicConfig = answers.object<ValueMap>(PATHS.clusterConfig);
  return {
    nodes: answers.items<KubeNode>(PATHS.nodes),
    systemPods: answers.items<KubePod>(PATHS.systemPods),
    members: parseMembers(answers),
    leftoverTokens: answers
      .items<KubeObject>(PATHS.ourTokens)
      .map(({ metadata }) => metadata.name.slice(-TOKEN_ID_LENGTH)),
    charts: answers.items<KubeChart>(PATHS.charts),
    dynamicConfig: dynamicConfig && parseK0sConfig(JSON.stringify({ spec: dynamicConfig.spec })),
    configSchema: schemaOf(answers.object(PATHS.clusterConfigDefinition)),
    autopilot: answers.items<AutopilotPlan>(PATHS.autopilotPlans).map(({ status }) => status?.state ?? '')[0],
    objects: new Sensitive(answers.listedObjects()),
  };
}

export function parseMembers(answers: Answers): EtcdMember[] | undefined {
  const members = answers.object<{ members: MemberList }>('members')?.members;
  if (!members) return undefined;
  const listed = Array.isArray(members)
    ? members
    : Object.entries(members).map(([name, url]) => ({ name, peerURLs: [url] as const, isLearner: false }));
  const order = ({ name, address }: EtcdMember): string => `${name},${address}`;
  return listed
    .map(({ name = '', peerURLs: [url], isLearner }) => ({
      name,
      address: addressIn(url),
      ...(isLearner && { learner: true }),
    }))
    .sort((a, b) => (order(a) < order(b) ? -1 : 1));
}

/** The host of a URL, without the brackets of IPv6. */
export function addressIn(url: string): string {
  return new URL(url).hostname.replace(/^\[|\]$/g, '');
}

export function nodesByName(live: ClusterFacts | undefined): Map<string, KubeNode> {
  return new Map(live?.nodes.map((node) => [node.metadata.name, node]));
}
