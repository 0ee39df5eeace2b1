/** Works on keys, a few at a time and each by one worker only. The work says when to come back. */
export class WorkQueue {
  readonly #waiting = new Set<string>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  #open = false;

  constructor(
    private readonly width: number,
    private readonly work: (key: string) => Promise<number | undefined>,
  ) {}

  add(key: string): void {
    this.#waiting.add(key);
    this.#pump();
  }

  start(): void {
    this.#open = true;
    this.#pump();
  }

  async stop(): Promise<void> {
    this.#open = false;
    await Promise.all(this.#running.values());
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  #pump(): void {
    for (const key of this.#waiting) {
      if (!this.#open || this.#running.size >= this.width) return;
      if (this.#running.has(key)) continue;
      this.#waiting.delete(key);
      this.#running.set(key, this.#run(key));
    }
  }

  async #run(key: string): Promise<void> {
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
    const delayMs = await this.work(key);
    if (delayMs !== undefined) {
      const timer = setTimeout(() => this.add(key), delayMs);
      this.#timers.set(key, timer);
    }
    this.#running.delete(key);
    this.#pump();
  }
}
