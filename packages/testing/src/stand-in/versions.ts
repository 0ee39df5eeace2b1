import type { Build } from './build.js';

/** `1.34.3` from `v1.34.3+k0s.0`. */
export function kubernetesVersion({ version }: Build): string {
  return version.slice(1).replace(/[+-].*/, '');
}

export function minorOf(version: string): string {
  return version.split('.', 2).join('.');
}

export function isAtLeast(build: Build, minor: number): boolean {
  return Number(build.version.split('.')[1]) >= minor;
}

export function etcdVersion(build: Build): string {
  return build.faults.etcdVersion ?? (isAtLeast(build, 34) ? '3.6.7' : '3.5.30');
}
