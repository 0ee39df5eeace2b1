import { SHORTEST_SECRET as HEAD } from './secret-forms.js';

export interface Span {
  start: number;
  end: number;
}

/** Finds many strings at once, in time that depends on how many lengths they have, not on their number. */
export class PatternIndex {
  readonly #patterns = new Set<string>();
  readonly #lengthsByHead = new Map<string, Set<number>>();
  readonly #partialHeads = new Set<string>();
  #longest = 0;

  add(pattern: string): void {
    this.#patterns.add(pattern);
    this.#longest = Math.max(this.#longest, pattern.length);
    const head = pattern.slice(0, HEAD);
    this.#lengthsByHead.set(head, (this.#lengthsByHead.get(head) ?? new Set<number>()).add(pattern.length));
    for (let length = 1; length < HEAD; length++) this.#partialHeads.add(head.slice(0, length));
  }

  /** In order, with overlapping matches merged. */
  find(text: string): Span[] {
    const spans: Span[] = [];
    if (this.#patterns.size === 0) return spans;
    for (let start = 0; start + HEAD <= text.length; start++) {
      const lengths = this.#lengthsByHead.get(text.slice(start, start + HEAD));
      if (!lengths) continue;
      for (const length of lengths) {
        const end = start + length;
        if (end > text.length || !this.#patterns.has(text.slice(start, end))) continue;
        const last = spans.at(-1);
        if (last && start < last.end) last.end = Math.max(last.end, end);
        else spans.push({ start, end });
      }
    }
    return spans;
  }

  /** The length of the leading part whose matches no further text can change. */
  settledLength(text: string): number {
    let cut = Math.max(0, text.length - this.#longest);
    while (cut < text.length && !this.#mayRunPastEnd(text, cut)) cut++;
    return this.find(text).find(({ start, end }) => start < cut && cut < end)?.start ?? cut;
  }

  #mayRunPastEnd(text: string, start: number): boolean {
    const head = text.slice(start, start + HEAD);
    if (head.length < HEAD) return this.#partialHeads.has(head);
    return [...(this.#lengthsByHead.get(head) ?? [])].some((length) => start + length > text.length);
  }
}
