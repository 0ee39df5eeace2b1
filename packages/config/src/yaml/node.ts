import type { Value } from '../cluster.js';
import type { FilledVariable } from './variables.js';

/** Where something was written. An object built in code has no lines. */
export interface Place {
  file: string;
  line?: number;
  column?: number;
}

export type Scalar = string | number | boolean | null;
export type Path = readonly PropertyKey[];

/** A YAML value that remembers where and how it was written. */
export interface YamlNode {
  /** `undefined` stands for a value that is not there. */
  content: Scalar | YamlNode[] | Map<string, YamlNode> | undefined;
  place: Place;
  keyPlace?: Place;
  /** The spelling of a value that YAML did not read as text: `1.10`, `0644`, `yes`. */
  spelling?: string;
  /** It carries an anchor. */
  anchored?: boolean;
  /** Its key came earlier in the same map. */
  repeated?: boolean;
  /** Its fault has been reported, and whatever follows from that is noise. */
  faulty?: boolean;
  /** It was given as a `Sensitive`. */
  secret?: boolean;
  /** The variables that went into it. */
  filled?: readonly FilledVariable[];
  /** It is free text with a secret somewhere in it. */
  holdsSecret?: boolean;
}

/** The node at a path; failing that, an empty one at the place of its nearest ancestor. */
export function nodeAt(node: YamlNode, ...path: Path): YamlNode {
  return path.reduce<YamlNode>((parent, key) => {
    const { content, faulty } = parent;
    const child = Array.isArray(content) ? content[Number(key)] : entriesOf(parent).get(String(key));
    return child ?? { content: undefined, place: keyPlaceOf(parent), faulty };
  }, node);
}

/** Where its key is, or else the node itself. */
export function keyPlaceOf(node: YamlNode): Place {
  return node.keyPlace ?? node.place;
}

export function entriesOf(node: YamlNode): Map<string, YamlNode> {
  return node.content instanceof Map ? node.content : new Map<string, YamlNode>();
}

export function itemsOf(node: YamlNode): YamlNode[] {
  return Array.isArray(node.content) ? node.content : [];
}

/** For a field that takes one value or a list of them. */
export function oneOrMany(node: YamlNode): YamlNode[] {
  if (Array.isArray(node.content)) return node.content;
  return isAbsent(node) ? [] : [node];
}

export function isAbsent(node: YamlNode): boolean {
  return node.content === undefined || node.content === null;
}

/** A scalar as it was written, whatever its type. */
export function textOf(node: YamlNode): string | undefined {
  return typeof node.content === 'string' ? node.content : node.spelling;
}

/** The node and all below it. */
export function* descendants(node: YamlNode): Generator<YamlNode> {
  const pending = [node];
  for (let next = pending.pop(); next; next = pending.pop()) {
    yield next;
    if (typeof next.content !== 'object' || next.content === null) continue;
    for (const child of next.content.values()) pending.push(child);
  }
}

/** Plain data. `substitute` may stand in for any node. */
export function valueOf(node: YamlNode, substitute?: (node: YamlNode) => Value | undefined): Value {
  const { content = null } = node;
  const replacement = substitute?.(node);
  if (replacement !== undefined) return replacement;
  if (Array.isArray(content)) return content.map((item) => valueOf(item, substitute));
  if (!(content instanceof Map)) return content;
  return Object.fromEntries([...content].map(([key, child]) => [key, valueOf(child, substitute)]));
}
