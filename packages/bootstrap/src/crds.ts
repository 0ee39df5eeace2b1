import type { ValueMap } from '@k0sway/config';
import * as z from 'zod';
import { CLUSTER_API_GROUP } from './resources/cluster-api.js';
import { yamlStream } from './resources/data.js';
import { GROUP, SPECS, statusSchema, VERSIONS } from './resources/schema.js';

const COLUMNS = [
  { name: 'Ready', type: 'boolean', jsonPath: '.status.ready' },
  { name: 'Reason', type: 'string', jsonPath: '.status.conditions[?(@.type=="Ready")].reason' },
  { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
];

/** The three CustomResourceDefinitions. Both versions take both spellings, so no webhook converts them. */
export function customResourceDefinitions(): string {
  return yamlStream(Object.entries(SPECS).map(([kind, spec]) => definition(kind, spec)));
}

function definition(kind: string, spec: z.ZodType): ValueMap {
  const hasStatus = !kind.endsWith('Template');
  const singular = kind.toLowerCase();
  const properties = {
    apiVersion: { type: 'string' },
    kind: { type: 'string' },
    metadata: { type: 'object' },
    spec: structural(spec),
    status: hasStatus ? structural(statusSchema) : undefined,
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: {
      name: `${singular}s.${GROUP}`,
      labels: Object.fromEntries(VERSIONS.map((version) => [`${CLUSTER_API_GROUP}/${version}`, version])),
    },
    spec: {
      group: GROUP,
      scope: 'Namespaced',
      names: { kind, listKind: `${kind}List`, singular, plural: `${singular}s`, categories: ['cluster-api'] },
      versions: VERSIONS.map((name) => ({
        name,
        served: true,
        storage: name === VERSIONS[0],
        schema: { openAPIV3Schema: { type: 'object', properties } },
        ...(hasStatus && { subresources: { status: {} }, additionalPrinterColumns: COLUMNS }),
      })),
    },
  };
}

/** Kubernetes prunes unknown fields by itself, and has its own word for a map that takes anything. */
function structural(schema: z.ZodType): ValueMap {
  return z.toJSONSchema(schema, {
    target: 'openapi-3.0',
    io: 'input',
    override({ zodSchema, jsonSchema }) {
      const takesAnything = zodSchema instanceof z.ZodRecord && zodSchema.valueType instanceof z.ZodUnknown;
      if (takesAnything) jsonSchema['x-kubernetes-preserve-unknown-fields'] = true;
      if (takesAnything || jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  }) as ValueMap;
}
