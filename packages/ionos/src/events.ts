export type NodePoolEvent =
  /** A write is about to be sent. */
  | { type: 'writing'; action: 'create' | 'update' | 'delete'; pool: string }
  /** One reading during a wait. The state is `GONE` when the API does not know the pool. */
  | { type: 'state'; pool: string; state: string }
  | { type: 'answered'; request: string; status: number }
  | { type: 'retrying'; reason: string; delayMs: number };

export interface RunOptions {
  signal?: AbortSignal;
  onEvent?: (event: NodePoolEvent) => void;
  /** The longest pause between polls and between retries. Default: 5 seconds. */
  pollMs?: number;
}
