import { isSensitive } from '@k0sway/secrets';
import { LIMITS, TOO_DEEP } from './limits.js';
import { type Place, textOf, type YamlNode } from './node.js';
import type { Report } from './report.js';

/** Nodes for an object built in code. Its paths stand in for lines in diagnostics. */
export function nodeFromObject(document: object, report: Report): YamlNode {
  function refuse(place: Place, message: string): YamlNode {
    report.error(place, message);
    return { content: null, place, faulty: true };
  }

  function convert(value: unknown, path: string, depth: number): YamlNode {
    const place = { file: path };
    if (depth > LIMITS.depth) {
      report.error({ file: 'document' }, TOO_DEEP);
      throw report.toError();
    }
    if (isSensitive(value)) {
      const node = convert(value.reveal(), path, depth);
      if (textOf(node) !== undefined) return { ...node, secret: true };
      return refuse(place, 'a Sensitive must hold text; wrap each secret in a map or list on its own');
    }
    if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') {
      return { content: value, spelling: String(value), place };
    }
    if (value === null || value === undefined) return { content: null, place };
    if (Array.isArray(value)) {
      return { content: value.map((item, index) => convert(item, `${path}[${index}]`, depth + 1)), place };
    }
    if (Object.prototype.toString.call(value) !== '[object Object]') {
      return refuse(place, 'only plain objects, lists, text, numbers and booleans can stand here');
    }
    const entries = Object.entries(value)
      .filter(([, child]) => child !== undefined)
      .map(([key, child]) => [key, convert(child, `${path}.${key}`, depth + 1)] as const);
    return { content: new Map(entries), place };
  }
  return convert(document, 'document', 0);
}
