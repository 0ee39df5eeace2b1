import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { sandboxProblem } from '@k0sway/testing';
import { execa } from 'execa';

/** A built checkout to test in place of this one, which shows that a case fails without its fix. */
export const OTHER_BUILD = process.env.K0SWAY_TEST_BUILD;
/** A built checkout of the last release. */
export const RELEASE = process.env.K0SWAY_TEST_RELEASE;

export const cliOf = (checkout: string) => join(checkout, 'apps/cli/bin/run.js');
export const CLI = cliOf(OTHER_BUILD ?? fileURLToPath(new URL('../../..', import.meta.url)));

const pathsIn = (list = '') => list.split(delimiter).filter(Boolean);

/** Real k0s binaries of neighbouring minors, oldest first, that lead up to the one under test. */
const OLDER_BINARIES = pathsIn(process.env.K0SWAY_TEST_K0S_OLD);
/** Without them, the stand-in plays both. */
export const REAL_BINARIES = { old: OLDER_BINARIES.at(-1), new: process.env.K0SWAY_TEST_K0S };
export const REAL = REAL_BINARIES.new !== undefined;
export const IMAGE_BUNDLES = REAL ? pathsIn(process.env.K0SWAY_TEST_IMAGE_BUNDLE) : [];
/** Whether k0s's own network, DNS, konnectivity and metrics run. */
export const DEFAULT_COMPONENTS = IMAGE_BUNDLES.length > 0;
export const MACHINES = Boolean(process.env.K0SWAY_TEST_MACHINES);
/** Whether to run the longer scenarios too, as CI does. */
export const SLOW = REAL || Boolean(process.env.K0SWAY_TEST_SLOW);
export const K0SCTL = process.env.K0SWAY_TEST_K0SCTL;
export const KUBE_PROXY = process.env.K0SWAY_TEST_KUBE_PROXY;
export const ETCD = process.env.K0SWAY_TEST_ETCD;
export const CRICTL = process.env.K0SWAY_TEST_CRICTL;
export const KUBECTL = process.env.K0SWAY_TEST_KUBECTL ?? 'kubectl';

async function versionOf(binary: string | undefined, standIn: string) {
  return binary ? (await execa(binary, ['version'])).stdout : standIn;
}

export const VERSIONS = {
  old: await versionOf(REAL_BINARIES.old, 'v1.33.8+k0s.1'),
  new: await versionOf(REAL_BINARIES.new, 'v1.34.3+k0s.0'),
};

/** Every real binary, oldest first. */
export const RELEASES = await Promise.all(
  (REAL ? [...OLDER_BINARIES, REAL_BINARIES.new!] : []).map(async (path) => ({
    path,
    version: await versionOf(path, ''),
  })),
);

/** Whether the new version brings a new minor of etcd, whose data the old one cannot open. */
export const CROSSES_ETCD = /^v1\.(34|37)\./.test(VERSIONS.new);

/** Why containers cannot run here. Scenarios are then skipped, but never in CI. */
export const noContainers = await sandboxProblem();
if (noContainers && process.env.CI) throw new Error(noContainers);

export const patiently = { timeout: 180_000, interval: 250 };
