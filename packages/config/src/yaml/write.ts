import { isSensitive } from '@k0sway/secrets';
import { Document, Scalar, visit } from 'yaml';
import type { Value } from '../cluster.js';
import { isValueList, isValueMap } from '../value.js';
import { typeScalar } from './scalars.js';

// JSON lets these through, but a YAML 1.1 parser refuses them or takes them for line breaks.
const UNPRINTABLE = /[\x7F-\x9F\u2028\u2029\uFEFF\uFFFE\uFFFF]/g;
const CONTROL_BUT_LINE_FEED = /[\0-\t\v-\x1F]/;
const SPECIAL_KEYS = ['<<', '='];

/** YAML with sorted keys that Go's parser reads back as the same data. Secrets are revealed. */
export function writeYaml(value: Value): string {
  const document = new Document(sorted(value), { compat: 'yaml-1.1', aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && needsQuotes(node.value)) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true, singleQuote: false })
    .replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function sorted(value: Value | undefined): unknown {
  if (isSensitive(value)) return value.reveal();
  if (isValueList(value)) return value.map(sorted);
  if (!isValueMap(value)) return value;
  const keys = Object.keys(value).sort();
  return new Map(keys.filter((key) => value[key] !== undefined).map((key) => [key, sorted(value[key])]));
}

function needsQuotes(text: string): boolean {
  return (
    typeScalar(text) !== text ||
    SPECIAL_KEYS.includes(text) ||
    /^\s/.test(text) ||
    CONTROL_BUT_LINE_FEED.test(text) ||
    text.search(UNPRINTABLE) >= 0
  );
}
