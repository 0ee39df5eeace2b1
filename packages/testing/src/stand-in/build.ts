/** Ways in which the stand-in fails on request. */
export interface StandInFaults {
  /**
   * `fails`: exits at once. `crashes`: exits shortly after it is ready.
   * `never-ready`: stays up and opens its datastore, but its API or its node is never ready.
   */
  start?: 'fails' | 'crashes' | 'never-ready';
  /** Commands that fail, by their leading words without flags: `{ 'kubectl drain': 'once' }`. */
  commands?: Record<string, 'once' | 'always'>;
  /** Carries this etcd, such as one too old to be upgraded from. */
  etcdVersion?: string;
}

/** What is baked into one stand-in binary. */
export interface Build {
  version: string;
  faults: StandInFaults;
}

/** Faults set on a host. Files named after it with a suffix mark those that have struck once. */
export const FAULTS_FILE = '/etc/sandbox/faults';

/** The one image besides k0s's own that pods can run, real or not. */
export const POD_IMAGE = 'sandbox.local/busybox:1';
