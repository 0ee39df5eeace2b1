import { SHORTEST_SECRET as HEAD } from './secret-forms.js';

export interface Span {
  start: number;
  end: number;
}

const SIEVE_SLOTS = 2 ** 18;

/** A hash of the head that starts here. */
function slotAt(text: string, start: number): number {
  let hash = 0;
  for (let index = start; index < start + HEAD; index++) hash = hash * 31 + text.charCodeAt(index);
  return hash & (SIEVE_SLOTS - 1);
}

/** Finds many strings at once, in time that depends on how many lengths they have, not on their number. */
export class PatternIndex {
  readonly #patterns = new Set<string>();
  readonly #lengthsByHead = new Map<string, Set<number>>();
  /** Rules out nearly every position without a string being cut from the text. */
  readonly #sieve = new Uint8Array(SIEVE_SLOTS);
  readonly #partialHeads = new Set<string>();
  #longest = 0;

  add(pattern: string): void {
    this.#patterns.add(pattern);
    this.#longest = Math.max(this.#longest, pattern.length);
    const head = pattern.slice(0, HEAD);
    this.#lengthsByHead.set(head, (this.#lengthsByHead.get(head) ?? new Set<number>()).add(pattern.length));
    this.#sieve[slotAt(head, 0)] = 1;
    for (let length = 1; length < HEAD; length++) this.#partialHeads.add(head.slice(0, length));
  }

  /** In order, with overlapping matches merged. */
  find(text: string): Span[] {
    const spans: Span[] = [];
    if (this.#patterns.size === 0) return spans;
    for (let start = 0; start + HEAD <= text.length; start++) {
      if (this.#sieve[slotAt(text, start)] === 0) continue;
      for (const length of this.#lengthsByHead.get(text.slice(start, start + HEAD)) ?? []) {
        const end = start + length;
        if (end > text.length || !this.#patterns.has(text.slice(start, end))) continue;
        const last = spans.at(-1);
        if (last && start < last.end) last.end = Math.max(last.end, end);
        else spans.push({ start, end });
      }
    }
    return spans;
  }

  /** The leading part that no further text can change, and its matches. */
  findSettled(text: string): { length: number; spans: Span[] } {
    let cut = Math.max(0, text.length - this.#longest);
    while (cut < text.length && !this.#mayRunPastEnd(text, cut)) cut++;
    const spans = this.find(text);
    const length = spans.find(({ start, end }) => start < cut && cut < end)?.start ?? cut;
    return { length, spans: spans.filter(({ end }) => end <= length) };
  }

  #mayRunPastEnd(text: string, start: number): boolean {
    const head = text.slice(start, start + HEAD);
    if (head.length < HEAD) return this.#partialHeads.has(head);
    return [...(this.#lengthsByHead.get(head) ?? [])].some((length) => start + length > text.length);
  }
}
