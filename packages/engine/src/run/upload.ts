const MIB = 1 << 20;
/** An upload is slow when it takes longer than its patience over this much. */
const LAP_BYTES = 8 * MIB;
const FIRST_PATIENCE_MS = 3000;
/** Once all is sent, the host is busy with the digest. */
const DIGEST_PATIENCE_MS = 30_000;
/** A rival has further to go, because its first megabytes only fill buffers. */
const RACE_BYTES = { leader: 4 * MIB, rival: 12 * MIB };
/** A race in which neither has sent anything for this long is called off. */
const STANDSTILL_MS = 15_000;

/** Sends a file from this machine, and reports each part's size and how much is left. */
export type Send = (signal: AbortSignal, onSent: (bytes: number, left: number) => void) => Promise<void>;

/** An upload that others wait for. Only a race can tell whether a slow one is the fault of its host or of our line. */
export class Upload {
  /** Resolves to false if it gave way to another. */
  readonly done: Promise<boolean>;
  readonly #giveWay = new AbortController();
  #left: number | undefined;
  #sent = 0;
  #onSent: (() => void) | undefined;
  #clock: NodeJS.Timeout | undefined;

  constructor(
    send: Send,
    private readonly onSlow: () => void,
  ) {
    const { signal } = this.#giveWay;
    this.#startClock(FIRST_PATIENCE_MS);
    this.done = send(signal, (bytes, left) => this.#advance(bytes, left))
      .then(() => true)
      .catch((error: unknown) => {
        if (!signal.aborted) throw error;
        return false;
      })
      .finally(() => clearTimeout(this.#clock));
  }

  /** The loser gives way, and in a standstill the rival does. If one of them fails, the other goes on. */
  async race(rival: Upload): Promise<void> {
    let watch: NodeJS.Timeout | undefined;
    const standstill = new Promise<Upload>((resolve) => {
      let before = this.#sent;
      watch = setInterval(() => {
        const sent = this.#sent + rival.#sent;
        if (sent === before) resolve(rival);
        before = sent;
      }, STANDSTILL_MS);
    });
    const loser = await Promise.race([
      this.#moves(RACE_BYTES.leader).then((won) => won && rival),
      rival.#moves(RACE_BYTES.rival).then((won) => won && this),
      standstill,
    ]);
    clearInterval(watch);
    if (!loser) return;
    clearTimeout(loser.#clock);
    loser.#giveWay.abort();
  }

  #moves(bytes: number): Promise<boolean> {
    const goal = this.#sent + bytes;
    return new Promise((resolve) => {
      this.#onSent = (): void => void ((this.#sent >= goal || this.#left === 0) && resolve(true));
      this.done.then(resolve, () => resolve(false));
    });
  }

  #advance(bytes: number, left: number): void {
    const laps = Math.floor(this.#sent / LAP_BYTES);
    this.#sent += bytes;
    this.#left = left;
    if (left === 0) this.#startClock(DIGEST_PATIENCE_MS);
    else if (Math.floor(this.#sent / LAP_BYTES) > laps) this.#clock?.refresh();
    this.#onSent?.();
  }

  /** Patience doubles, so that on a thin line the races soon end. */
  #startClock(patienceMs: number): void {
    clearTimeout(this.#clock);
    this.#clock = setTimeout(() => {
      this.#startClock(2 * patienceMs);
      this.onSlow();
    }, patienceMs);
  }
}
