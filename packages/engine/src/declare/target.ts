import { randomUUID } from 'node:crypto';
import {
  type Derived,
  describeInstall,
  flagValue,
  type Host,
  type Install,
  isController,
  isFlagOn,
  kubeletArgument,
  renderK0sConfig,
  valueAt,
  type ValueMap,
  withValueAt,
} from '@k0sway/config';
import { snapshot } from '@k0sway/drift';
import type { WantedBinary, WantedFile } from '../artifacts/resolve.js';
import type { HostFacts, ObservedHost } from '../observe/facts.js';
import { type HostRecord, RECORD_FORMAT } from '../observe/record.js';
import { stateOf } from '../observe/state.js';
import { configForm, fileSnapshots, flagsForm } from './applied.js';
import type { Aspect, Intent, Scope, Target } from './declaration.js';
import { FORCE_NEW_CLUSTER, deriveAnew, deriveAsInstalled, sansOf, withoutAddresses } from './k0s-config.js';

/** One host's part in the run, with all that had to be looked up for it. */
export interface Casting extends ObservedHost {
  intent: Intent;
  aspects: ReadonlySet<Aspect>;
  privateAddresses: readonly string[];
  binary: WantedBinary;
  files: readonly WantedFile[];
}

/** What all hosts share. */
export interface Setting {
  scope: Scope;
  /** The file's k0s configuration, where the run acts on it. */
  stated?: ValueMap;
  /** That of a controller that is already there. */
  running?: ValueMap;
  dynamic: boolean;
  generation: number;
  founder?: Host;
  controllerAddresses: readonly string[];
  nodeAddresses: (nodeName: string) => readonly string[] | undefined;
}

export function isFresh({ intent }: Pick<Target, 'intent'>): boolean {
  return intent === 'install' || intent === 'rebuild';
}

export function declareTarget(casting: Casting, setting: Setting): Target {
  const { host, facts, privateAddresses } = casting;
  const fresh = isFresh(casting);
  const base = setting.stated ?? (setting.running && withoutAddresses(setting.running));
  const derived = fresh
    ? deriveAnew(casting, privateAddresses, setting.controllerAddresses, base)
    : deriveAsInstalled(casting, privateAddresses, setting.nodeAddresses(installedNodeName(facts)));
  const install = fresh
    ? installAnew(casting, derived, setting)
    : installAsItStands(casting, derived, setting);
  const nodeName = fresh ? nodeNameOf(install.flags, facts) : installedNodeName(facts);
  const config = !isController(host.role)
    ? undefined
    : fresh
      ? renderK0sConfig(base, host.role, derived)
      : installedConfig(casting, derived, setting);
  const target = { ...casting, state: stateOf(facts), nodeName, derived, install, config, managed: [] };
  const generation = isController(host.role) && (fresh || !facts.record) && setting.generation;
  return { ...target, record: { ...recordOf(target), ...(generation && { generation }) } };
}

export function nodeNameOf(flags: Install['flags'], { machine }: HostFacts): string {
  return (kubeletArgument(flags, 'hostname-override') ?? machine.hostname).toLowerCase();
}

export function installedNodeName(facts: HostFacts): string {
  return facts.record?.nodeName ?? nodeNameOf(facts.unit?.flags ?? {}, facts);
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

function recordOf(target: Omit<Target, 'record'>): HostRecord {
  const { facts, aspects, install, binary, files } = target;
  const before = target.intent === 'rebuild' ? undefined : facts.record;
  const brought = binary.sha256 !== facts.binary?.sha256;
  const owned =
    target.host.binary.from !== 'existing' &&
    (brought || (facts.record?.binary?.owned ?? target.intent !== 'install'));
  const created = files.map(({ destination }) => destination).filter((path) => !facts.files[path]);
  return {
    ...before,
    format: RECORD_FORMAT,
    id: facts.record?.id ?? randomUUID(),
    phase: 'installed',
    autopilot: undefined,
    role: target.host.role,
    nodeName: target.nodeName,
    paths: install.paths,
    derived: aspects.has('service') ? target.derived : (before?.derived ?? target.derived),
    created: [...new Set([...(before?.created ?? []), ...created])],
    files: { ...(aspects.has('files') ? {} : before?.files), ...fileSnapshots(files) },
    ...(aspects.has('binary') &&
      binary.version && { binary: { sha256: binary.sha256, version: binary.version, owned } }),
    ...(aspects.has('service') && {
      flags: snapshot(flagsForm(install.flags)),
      environment: snapshot(install.environment),
    }),
    ...(aspects.has('config') && { config: snapshot(configForm(target.config, readsDynamically(target))) }),
  };
}

export function readsDynamically({ install }: Pick<Target, 'install'>): boolean {
  return isFlagOn(install.flags, 'enable-dynamic-config');
}
