import type { MaybeSensitive, Sensitive } from '@k0sway/secrets';

export type Origin =
  | { from: 'path'; path: string }
  | { from: 'data'; data: MaybeSensitive }
  /** Fetched to this machine's cache and sent on, or fetched by the host itself. */
  | { from: 'cache' | 'host'; url: string; token?: Sensitive };

/** Bytes that a host needs. */
export interface Artifact {
  name: string;
  origin: Origin;
  /** Absent only for a file that the host fetches as it finds it. */
  sha256?: string;
  /** Holds no secret, so hosts may pass it on among themselves. */
  public: boolean;
}
