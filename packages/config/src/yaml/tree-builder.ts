import { isUtf8 } from 'node:buffer';
import { type Alias, isAlias, isMap, isScalar, isSeq, parseDocument } from 'yaml';
import type { ParsedNode, Scalar, YAMLMap } from 'yaml';
import { LIMITS, TOO_DEEP } from './limits.js';
import { entriesOf, oneOrMany, type Place, textOf, type YamlNode } from './node.js';
import type { Report } from './report.js';
import { typeScalar } from './scalars.js';
import { fillVariables, hasVariables, type VariableFault } from './variables.js';

const TYPED_TAG = /^tag:yaml\.org,2002:(?:int|float|bool|null)$/;
const BINARY_TAG = 'tag:yaml.org,2002:binary';
const SECRET_KEY = /pass|token|secret|privateKey|dataSource/i;

export class LimitExceeded extends Error {
  constructor(
    readonly place: Place,
    message: string,
  ) {
    super(message);
  }
}

/** Turns one file's syntax trees into nodes: variables filled in, aliases and merge keys expanded. */
export class TreeBuilder {
  readonly #anchors = new Map<string, YamlNode>();
  readonly #aliased = { values: 0, bytes: 0 };

  constructor(
    private readonly placeOf: (offset: number) => Place,
    private readonly report: Report,
    private readonly env: NodeJS.ProcessEnv | undefined,
  ) {}

  document(contents: ParsedNode | null): YamlNode {
    this.#anchors.clear();
    return this.#build(contents, this.placeOf(0), 0);
  }

  #build(source: ParsedNode | null, fallback: Place, depth: number, key = ''): YamlNode {
    if (source === null) return { content: null, place: fallback };
    const place = this.placeOf(source.range[0]);
    if (isAlias(source)) return this.#alias(source, place, depth);
    let node: YamlNode;
    if (isMap(source)) node = { content: this.#entries(source, place, depth + 1), place };
    else if (isSeq(source)) {
      node = { content: source.items.map((item) => this.#build(item, place, depth + 1)), place };
    } else node = this.#scalar(source, place, key);
    if (!source.anchor) return node;
    this.#anchors.set(source.anchor, node);
    return { ...node, anchored: true };
  }

  #entries(map: YAMLMap.Parsed, place: Place, depth: number): Map<string, YamlNode> {
    const own = new Map<string, YamlNode>();
    const merges: YamlNode[] = [];
    for (const pair of map.items) {
      const keyNode = this.#build(pair.key, place, depth);
      const key = textOf(keyNode);
      const node = this.#build(pair.value, keyNode.place, depth, key);
      if (key === undefined) this.report.error(keyNode, 'a key must be text; is a template left unrendered?');
      else if (key === '<<' && isScalar(pair.key) && pair.key.type === 'PLAIN') merges.push(node);
      else own.set(key, { ...node, keyPlace: keyNode.place, repeated: own.has(key) });
    }
    return merges.length === 0 ? own : this.#merge(own, merges.flatMap(oneOrMany));
  }

  /** A map's own keys win, and then those of the earliest source. */
  #merge(own: Map<string, YamlNode>, sources: YamlNode[]): Map<string, YamlNode> {
    for (const source of sources) {
      if (!(source.content instanceof Map)) this.report.error(source, '"<<" merges only maps');
    }
    return new Map([...sources.toReversed().flatMap((source) => [...entriesOf(source)]), ...own]);
  }

  #scalar(scalar: Scalar.Parsed, place: Place, key: string): YamlNode {
    const { source, tag } = scalar;
    const typed = tag ? TYPED_TAG.test(tag) : scalar.type === 'PLAIN';
    if (this.env && hasVariables(source)) {
      const { text, faults, filled } = fillVariables(source, this.env);
      for (const fault of faults) this.report.error(place, describeFault(fault, key));
      if (faults.length > 0) return { content: text, place, faulty: true };
      return { content: typed ? typeVariable(text, place) : text, place, spelling: text, filled };
    }
    if (tag === BINARY_TAG) return this.#binary(Buffer.from(source, 'base64'), place);
    const content = typed ? typeScalar(source) : source;
    return { content, place, spelling: content === null ? undefined : source };
  }

  #binary(bytes: Buffer, place: Place): YamlNode {
    if (isUtf8(bytes)) return { content: bytes.toString(), place };
    this.report.error(
      place,
      '!!binary must hold UTF-8 text; other bytes need a file, or a field that takes base64',
    );
    return { content: null, place, faulty: true };
  }

  #alias(alias: Alias, place: Place, depth: number): YamlNode {
    const target = this.#anchors.get(alias.source);
    if (target) return this.#copy(target, place, depth);
    this.report.error(place, 'no anchor of this name ends before it; quote a value that starts with "*"');
    return { content: null, place, faulty: true };
  }

  #copy(node: YamlNode, alias: Place, depth: number): YamlNode {
    this.#aliased.values += 1;
    this.#aliased.bytes += textOf(node)?.length ?? 0;
    if (depth > LIMITS.depth) throw new LimitExceeded(alias, TOO_DEEP);
    if (this.#aliased.values > LIMITS.aliasedValues || this.#aliased.bytes > LIMITS.bytes) {
      const limit = `${LIMITS.aliasedValues} values or ${LIMITS.bytes} bytes`;
      throw new LimitExceeded(alias, `aliases expand to more than the limit of ${limit}`);
    }
    const copy = (child: YamlNode): YamlNode => this.#copy(child, alias, depth + 1);
    const { content } = node;
    if (Array.isArray(content)) return { ...node, content: content.map(copy) };
    if (!(content instanceof Map)) return { ...node };
    return { ...node, content: new Map([...content].map(([key, child]) => [key, copy(child)])) };
  }
}

/** An unquoted variable may also give quoted text, or a list such as `[a, b]`. */
function typeVariable(text: string, place: Place): YamlNode['content'] {
  if (!/^(?:\[[^[{]*\]|".*"|'.*')$/.test(text)) return typeScalar(text);
  const { contents, errors } = parseDocument(text, { schema: 'failsafe' });
  if (errors.length > 0) return text;
  if (isScalar(contents)) return contents.source;
  if (!isSeq(contents) || !contents.items.every((item) => isScalar(item))) return text;
  return contents.items.map(({ source, type }) => ({
    content: type === 'PLAIN' ? typeScalar(source) : source,
    spelling: source,
    place,
  }));
}

function describeFault({ unset, accidental }: VariableFault, key: string): string {
  const escape = 'write $$ for a dollar sign';
  if (unset === undefined) return `"\${" does not start a well-formed variable; ${escape}`;
  if (accidental && SECRET_KEY.test(key)) return `"${key}" holds a variable that is not set; ${escape}`;
  return `variable ${unset} is not set; set it, give a default as \${${unset}:-text}, or ${escape}`;
}
