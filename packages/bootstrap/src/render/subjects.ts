import { badInput } from '../errors.js';
import {
  CLUSTER_LABEL,
  clusterSchema,
  type Owner,
  ownerSchema,
  type WorkloadCluster,
} from '../resources/cluster-api.js';
import { type BootstrapConfig, readConfig } from '../resources/config.js';
import type { Document, Resources } from '../resources/documents.js';
import { SPECS } from '../resources/schema.js';

const TEMPLATE = 'K0sWorkerConfigTemplate';
const MOST_COPIES = 5000;

export interface Choice {
  /** Only the configs and templates of these names. */
  names?: readonly string[];
  /** Stamps this many configs out of each template, named `NAME-0` and so on. */
  count?: number;
}

/** A config to render, and what the files say around it. */
export interface Subject {
  config: BootstrapConfig;
  owner?: Owner;
  cluster?: WorkloadCluster;
  clusterName?: string;
}

export function subjectsOf(resources: Resources, { names = [], count }: Choice): Subject[] {
  const all = resources.ofKind(...Object.keys(SPECS));
  if (all.length === 0)
    throw badInput('no-config', `The files hold none of ${Object.keys(SPECS).join(', ')}.`);
  const unknown = names.find((name) => !all.some((document) => document.name === name));
  if (unknown !== undefined) {
    const hint = `There are: ${all.map(({ name }) => name).join(', ')}.`;
    throw badInput('no-config', `No config or template is named "${unknown}".`, hint);
  }
  const chosen = all.filter(({ name }) => names.length === 0 || names.includes(name));
  if (count !== undefined) checkCount(count, chosen);

  const owners = resources
    .ofKind('Machine', 'MachinePool', 'MachineDeployment', 'MachineSet')
    .map((document) => resources.check(ownerSchema, document));
  const subjects = chosen.flatMap((document) => {
    const subject = subjectOf(resources, owners, document);
    if (document.kind !== TEMPLATE || count === undefined) return [subject];
    const { metadata } = subject.config;
    return Array.from({ length: count }, (_, index) => ({
      ...subject,
      config: { ...subject.config, metadata: { ...metadata, name: `${metadata.name}-${index}` } },
    }));
  });
  const seen = new Set<string>();
  for (const { name } of subjects.map(({ config }) => config.metadata)) {
    if (seen.has(name))
      throw badInput('name-clash', `Two configs are named "${name}".`, 'Render them apart.');
    seen.add(name);
  }
  return subjects;
}

function checkCount(count: number, chosen: readonly Document[]): void {
  if (!Number.isInteger(count) || count < 1 || count > MOST_COPIES) {
    throw badInput('bad-count', `The count must be from 1 to ${MOST_COPIES}.`);
  }
  if (!chosen.some(({ kind }) => kind === TEMPLATE))
    throw badInput('bad-count', `A count needs a ${TEMPLATE}.`);
}

function subjectOf(resources: Resources, owners: readonly Owner[], document: Document): Subject {
  const config = readConfig(document.node, resources.report);
  const owner = owners.find(
    ({ namespace, config: reference }) =>
      namespace === document.namespace &&
      reference?.kind === document.kind &&
      reference.name === document.name,
  );
  const clusters = resources.ofKind('Cluster').filter(({ namespace }) => namespace === document.namespace);
  const sole = clusters.length === 1 ? clusters[0]?.name : undefined;
  const clusterName = owner?.clusterName ?? config.metadata.labels?.[CLUSTER_LABEL] ?? sole;
  const cluster = clusters.find(({ name }) => name === clusterName);
  return { config, owner, clusterName, cluster: cluster && resources.check(clusterSchema, cluster) };
}
