import { parseVersion } from '@k0sway/config';
import type { Target } from '../declare/declaration.js';
import { currentVersion } from '../observe/state.js';

export function minorOf(version: string | undefined): number | undefined {
  return parseVersion(version ?? '')?.minor;
}

export function changesMinor({ facts, binary }: Target): boolean {
  return minorOf(currentVersion(facts)) !== minorOf(binary.version);
}
