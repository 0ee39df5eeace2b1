import {
  type Derived,
  describeInstall,
  flagValue,
  type Install,
  isController,
  renderK0sConfig,
  valueAt,
  type ValueMap,
  withValueAt,
} from '@k0sway/config';
import { installedNodeName, nodeNameOf, stateOf } from '../observe/state.js';
import type { Casting } from './cast.js';
import type { Target } from './declaration.js';
import { deriveAnew, deriveAsInstalled } from './derived.js';
import { FORCE_NEW_CLUSTER, sansOf, withoutAddresses } from './k0s-config.js';
import { recordOf } from './record.js';
import { isFresh } from './roster.js';
import type { Setting } from './setting.js';

type Description = Pick<Target, 'nodeName' | 'derived' | 'install' | 'config'>;

export function declareTarget(casting: Casting, setting: Setting): Target {
  const description = isFresh(casting)
    ? describeAnew(casting, setting)
    : describeAsInstalled(casting, setting);
  const target = { ...casting, state: stateOf(casting.facts), ...description, managed: [], dropped: [] };
  return { ...target, record: recordOf(target, setting) };
}

function describeAnew(casting: Casting, setting: Setting): Description {
  const { host, facts } = casting;
  const base = setting.stated ?? (setting.running && withoutAddresses(setting.running));
  const derived = deriveAnew(casting, setting.controllerAddresses, base);
  const install = installAnew(casting, derived, setting);
  const config = isController(host.role) ? renderK0sConfig(base, host.role, derived) : undefined;
  return { nodeName: nodeNameOf(install.flags, facts), derived, install, config };
}

function describeAsInstalled(casting: Casting, setting: Setting): Description {
  const nodeName = installedNodeName(casting.facts);
  const derived = deriveAsInstalled(casting, setting.nodes.get(nodeName));
  const install = installAsItStands(casting, derived, setting);
  const config = isController(casting.host.role) ? installedConfig(casting, derived, setting) : undefined;
  return { nodeName, derived, install, config };
}

function installAnew({ host, facts }: Casting, { nodeIp }: Derived, { founder, dynamic }: Setting): Install {
  const { arch, writableBinDirectory = '/usr/local/bin' } = facts.machine;
  const found = facts.binary && facts.paths.binary;
  const installPath =
    host.binary.from === 'existing' ? found : (host.installPath ?? found ?? `${writableBinDirectory}/k0s`);
  return describeInstall(
    { ...host, installPath },
    { joins: host !== founder, dynamicConfig: dynamic, arch, nodeIp },
  );
}

function installAsItStands({ host, facts }: Casting, { nodeIp }: Derived, { dynamic }: Setting): Install {
  const { unit, record, paths } = facts;
  const standing = record?.paths ?? {
    ...paths,
    kubeletRootDir: flagValue(unit?.flags ?? {}, 'kubelet-root-dir'),
  };
  const defaultRoot = standing.kubeletRootDir === `${standing.dataDir}/kubelet`;
  return describeInstall(
    {
      ...host,
      installPath: standing.binary,
      dataDir: standing.dataDir,
      kubeletRootDir: host.kubeletRootDir ?? (defaultRoot ? undefined : standing.kubeletRootDir),
      configPath: standing.config,
      tokenPath: standing.token,
    },
    // Without a token file, a controller that lost its data would found a cluster of its own.
    { joins: host.role !== 'single', dynamicConfig: dynamic, arch: facts.machine.arch, nodeIp },
  );
}

function installedConfig(
  { host, facts, aspects }: Casting,
  derived: Derived,
  { stated, scope }: Setting,
): ValueMap | undefined {
  // A recovery that was cut short can have left this behind.
  const standing = valueAt(facts.config, ...FORCE_NEW_CLUSTER)
    ? withValueAt(facts.config, FORCE_NEW_CLUSTER, null)
    : facts.config;
  if (!stated || !aspects.has('config'))
    return standing && renderK0sConfig(standing, host.role, { sans: [] });
  const helmPath = ['spec', 'extensions', 'helm'];
  if (scope === 'helm') return withValueAt(facts.config, helmPath, valueAt(stated, ...helmPath) ?? {});
  return renderK0sConfig(stated, host.role, { ...derived, sans: [...derived.sans, ...sansOf(facts.config)] });
}
