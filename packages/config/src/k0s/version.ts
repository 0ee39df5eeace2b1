import { K0swayError } from '@k0sway/secrets';
import parseSemver from 'semver/functions/parse.js';

export interface Version {
  major: number;
  minor: number;
  patch: number;
  /** Empty for a release. */
  prerelease: string;
  /** The N of `+k0s.N`. */
  build: number;
  /** As k0s tags it: `v1.34.3+k0s.0`. */
  text: string;
}

/** The `v` is optional. With no `+k0s.N`, as kubelets report it, the build is 0. */
export function parseVersion(text: string): Version | undefined {
  const parsed = parseSemver(text);
  const suffix = parsed && /^(?:k0s(?:\.(\d+))?)?$/.exec(parsed.build.join('.'));
  if (!parsed || !suffix) return undefined;
  const { major, minor, patch } = parsed;
  const build = Number(suffix[1] ?? 0);
  // Tags before 1.0 have no build.
  const tag = `v${parsed.version}${major === 0 ? '' : `+k0s.${build}`}`;
  return { major, minor, patch, prerelease: parsed.prerelease.join('.'), build, text: tag };
}

export function requireVersion(text: string): Version {
  const version = parseVersion(text);
  if (version) return version;
  throw new K0swayError('invalid-version', `${JSON.stringify(text)} is not a k0s version`, {
    hint: 'A version looks like v1.34.3+k0s.0.',
  });
}

/** Negative when `a` is older, in k0s's own order: unlike semver, it counts the build. */
export function compareVersions(a: string, b: string): number {
  const [left, right] = [requireVersion(a), requireVersion(b)];
  return Math.sign(
    left.major - right.major ||
      left.minor - right.minor ||
      left.patch - right.patch ||
      comparePrereleases(left.prerelease, right.prerelease) ||
      left.build - right.build,
  );
}

function comparePrereleases(a: string, b: string): number {
  if (a === b) return 0;
  if (a === '' || b === '') return a === '' ? 1 : -1;
  return a < b ? -1 : 1;
}
