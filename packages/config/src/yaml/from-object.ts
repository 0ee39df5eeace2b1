import { isSensitive } from '@k0sway/secrets';
import { LIMITS, TOO_DEEP } from './limits.js';
import type { YamlNode } from './node.js';
import type { Report } from './report.js';

/** Nodes for an object built in code. Its paths stand in for lines in diagnostics. */
export function nodeFromObject(document: object, report: Report): YamlNode {
  function convert(value: unknown, path: string, depth: number): YamlNode {
    const place = { file: path };
    if (depth > LIMITS.depth) {
      report.error({ file: 'document' }, TOO_DEEP);
      throw report.toError();
    }
    if (isSensitive(value)) return { ...convert(value.reveal(), path, depth), secret: true };
    if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') {
      return { content: value, spelling: String(value), place };
    }
    if (value === null || value === undefined) return { content: null, place };
    if (Array.isArray(value)) {
      return { content: value.map((item, index) => convert(item, `${path}[${index}]`, depth + 1)), place };
    }
    if (Object.prototype.toString.call(value) !== '[object Object]') {
      report.error(place, 'only plain objects, lists, text, numbers and booleans can stand here');
      return { content: null, place, faulty: true };
    }
    const entries = Object.entries(value)
      .filter(([, child]) => child !== undefined)
      .map(([key, child]) => [key, convert(child, `${path}.${key}`, depth + 1)] as const);
    return { content: new Map(entries), place };
  }
  return convert(document, 'document', 0);
}
