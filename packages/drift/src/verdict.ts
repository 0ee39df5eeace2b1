import type { Difference } from './compare.js';

export interface Verdict {
  inSync: boolean;
  /** Whether the hosts are as we left them, whatever has been edited in the file since. */
  recordInSync: boolean;
}

export function verdict(differences: readonly Difference[]): Verdict {
  return {
    inSync: differences.length === 0,
    recordInSync: differences.every(({ moved }) => moved === 'file'),
  };
}
