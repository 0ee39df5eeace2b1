import type { Value, ValueMap } from '@k0sway/config';
import { isMap } from '@k0sway/drift';

/** The parts of a custom resource's OpenAPI schema that decide which fields the API keeps. */
export interface Schema {
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
}

export interface CustomResourceDefinition {
  spec?: { versions?: { storage?: boolean; schema?: { openAPIV3Schema?: Schema } }[] };
}

export function schemaOf(definition: CustomResourceDefinition | undefined): Schema | undefined {
  return definition?.spec?.versions?.find(({ storage }) => storage)?.schema?.openAPIV3Schema;
}

/** The object without the fields that the API would drop. With no schema, it stays whole. */
export function withinSchema(object: ValueMap, schema: Schema | undefined): ValueMap {
  return pruned(object, schema) as ValueMap;
}

function pruned(value: Value | undefined, schema: Schema | undefined): Value | undefined {
  if (!schema) return value;
  if (Array.isArray(value)) return value.map((item: Value) => pruned(item, schema.items) ?? null);
  if (!isMap(value)) return value;
  const { properties = {}, additionalProperties: others } = schema;
  const keepsAny = Boolean(others) || schema['x-kubernetes-preserve-unknown-fields'];
  const entries = Object.entries(value).flatMap(([key, child]) => {
    if (Object.hasOwn(properties, key)) return [[key, pruned(child, properties[key])] as const];
    return keepsAny ? [[key, pruned(child, typeof others === 'object' ? others : undefined)] as const] : [];
  });
  return Object.fromEntries(entries);
}
