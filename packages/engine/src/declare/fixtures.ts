import { flagValue } from '@k0sway/config';
import type { ObservedHost } from '../observe/facts.js';
import { installedNodeName, nodeNameOf } from '../observe/state.js';

/** A fixture is something that is settled when k0s is installed, such as its data directory. */
export interface MovedFixture {
  what: string;
  stated: string;
  standing: string;
}

/** What the file now states otherwise, and only a new install could change. */
export function movedFixtures({ host, facts }: ObservedHost): MovedFixture[] {
  const paths = facts.record?.paths ?? facts.paths;
  const kubeletRoot =
    facts.record?.paths.kubeletRootDir ?? flagValue(facts.unit?.flags ?? {}, 'kubelet-root-dir');
  const nodeName = host.hostname?.toLowerCase() ?? nodeNameOf(host.flags, facts);
  const fixtures = [
    ['data directory', host.dataDir, paths.dataDir],
    ['kubelet root directory', host.kubeletRootDir, kubeletRoot ?? `${paths.dataDir}/kubelet`],
    ['install path', host.binary.from === 'existing' ? undefined : host.installPath, paths.binary],
    ['configuration path', host.configPath, paths.config],
    ['node name', host.role === 'controller' ? undefined : nodeName, installedNodeName(facts)],
  ] as const;
  return fixtures.flatMap(([what, stated, standing]) =>
    stated === undefined || stated === standing ? [] : [{ what, stated, standing }],
  );
}
