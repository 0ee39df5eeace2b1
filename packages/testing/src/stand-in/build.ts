/** Ways in which the stand-in fails on request. */
export interface StandInFaults {
  /** `fails`: exits at once. `crashes`: exits shortly after it is ready. `never-ready`: stays up, useless. */
  start?: 'fails' | 'crashes' | 'never-ready';
  /** Commands that fail, by their leading words without flags: `{ 'kubectl drain': 'once' }`. */
  commands?: Record<string, 'once' | 'always'>;
}

/** What is baked into one stand-in binary. */
export interface Build {
  version: string;
  faults: StandInFaults;
}

/** Faults set on a host. Files named after it with a suffix mark those that have struck once. */
export const FAULTS_FILE = '/etc/sandbox/faults';
