import { K0swayError } from '@k0sway/secrets';
import { linesOf, type Sections } from '../host/sections.js';
import type { KubeObject } from './objects.js';

const PREFIX = 'api ';
/** In kubectl's words, and in curl's. */
export const NOT_FOUND = /\(NotFound\)|returned error: 404/;
const UNKNOWN_KIND = /doesn't have a resource type|no matches for kind|resource mapping not found/;

/** What the API said to each query of a probe. A failed read is an error, never an empty list. */
export class Answers {
  constructor(
    private readonly host: string,
    private readonly sections: Sections,
  ) {}

  object<T>(query: string): T | undefined {
    const text = this.sections.get(PREFIX + query) ?? '';
    // Warnings may stand before and after the JSON.
    const json = /^\{[^]*\}$/m.exec(text)?.[0];
    if (json === undefined && (NOT_FOUND.test(text) || UNKNOWN_KIND.test(text) || text.trim() === ''))
      return undefined;
    try {
      return JSON.parse(json ?? '') as T;
    } catch {
      const cause = linesOf(text).filter((line) => /^(error|curl|unable|the connection)/i.test(line));
      throw new K0swayError('api-failed', `${this.host}: could not read ${query}: ${cause.join(' ')}`, {
        host: this.host,
        hint: 'Check the controllers with `k0sway status`, and try again.',
      });
    }
  }

  items<T>(query: string): T[] {
    const answer = this.object<{ items?: T[] | null; metadata?: { name?: string } }>(query);
    return answer?.metadata?.name ? [answer as T] : (answer?.items ?? []);
  }

  /** The answers to every query by kind, and to the one for the file's own objects. */
  listedObjects(): KubeObject[] {
    return [...this.sections.keys()]
      .filter((name) => name.startsWith(PREFIX))
      .map((name) => name.slice(PREFIX.length))
      .filter((query) => !query.startsWith('/') && query !== 'members')
      .flatMap((query) => this.items<KubeObject>(query));
  }
}
