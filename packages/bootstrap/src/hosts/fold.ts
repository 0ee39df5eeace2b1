import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import {
  type BinarySource,
  type Flags,
  type Host,
  type HostFile,
  isController,
  isValueMap,
  type K0s,
  type Value,
  type ValueMap,
  writeYaml,
} from '@k0sway/config';
import { K0swayError, Sensitive } from '@k0sway/secrets';
import type { UserFile } from '../node/files.js';
import { foldKubeletArguments } from '../resources/arguments.js';
import type { BootstrapConfig } from '../resources/config.js';

function misfit({ name }: Host, { kind, metadata }: BootstrapConfig, problem: string): K0swayError {
  const message = `${name}: ${kind} "${metadata.name}" ${problem}.`;
  return new K0swayError('invalid-bootstrap-config', message, { kind: 'usage', host: name });
}

/** The host as the config would have it. Where both state a thing, the host's own field wins. */
export function foldHost(
  { bootstrap, ...host }: Host,
  config: BootstrapConfig,
  files: readonly UserFile[],
): Host {
  const { args, spec, before, after } = config;
  if (isController(host.role) !== (config.role === 'controller')) {
    throw misfit(host, config, `does not fit the role ${host.role}`);
  }
  if (config.customUserData)
    throw misfit(host, config, 'has custom user data, which is not supported over SSH');
  const inFolder = (folder: string | undefined, name: string): string | undefined =>
    folder && posix.join(folder, name);
  const own = new Set(host.files.map(({ destination }) => destination));
  const added = files.filter(({ path }) => !own.has(path)).map((file) => hostFile(host, config, file));
  return {
    ...host,
    role: host.role === 'controller' ? args.role : host.role,
    hostname: host.hostname ?? args.hostname?.toLowerCase(),
    noTaints: host.noTaints || args.noTaints,
    binary: host.binary.from === 'host' && !host.binary.url ? binaryOf(host, config) : host.binary,
    installPath: host.installPath ?? inFolder(spec.k0sInstallDir, 'k0s'),
    dataDir: host.dataDir ?? args.dataDir,
    kubeletRootDir: host.kubeletRootDir ?? args.kubeletRootDir,
    configPath: host.configPath ?? args.configPath ?? inFolder(spec.workingDir, 'k0s.yaml'),
    tokenPath: host.tokenPath ?? args.tokenPath ?? inFolder(spec.workingDir, 'k0s.token'),
    flags: joinFlags(args.flags, host.flags),
    environment: { ...args.environment, ...host.environment },
    files: [...added, ...host.files],
    rootHooks: {
      ...host.rootHooks,
      install: {
        before: [...(host.rootHooks?.install?.before ?? []), ...before],
        after: [...(host.rootHooks?.install?.after ?? []), ...after],
      },
    },
  };
}

/** A cluster has one version and one k0s configuration, so its configs may add to them but not differ. */
export function foldK0s(k0s: K0s, host: Host, config: BootstrapConfig): K0s {
  const merge = <T extends Value | undefined>(ours: T, theirs: T, path: string): T => {
    if (ours === undefined || theirs === undefined || theirs === null) return ours ?? theirs;
    if (isValueMap(ours) && isValueMap(theirs)) {
      const keys = Object.keys({ ...ours, ...theirs });
      return Object.fromEntries(
        keys.map((key) => [key, merge(ours[key], theirs[key], `${path}.${key}`)]),
      ) as T;
    }
    if (writeYaml(ours) === writeYaml(theirs)) return ours;
    throw misfit(host, config, `differs from the rest of the cluster in ${path}`);
  };
  return {
    ...k0s,
    version: merge(k0s.version, config.version, 'version'),
    sha256: merge(k0s.sha256, config.sha256 ?? {}, 'sha256'),
    config: merge<ValueMap | undefined>(k0s.config, config.k0s, 'k0s'),
    dynamicConfig: k0s.dynamicConfig || config.args.dynamicConfig === true,
  };
}

/** Of a repeated flag k0s takes the last, or for a list all. */
function joinFlags(first: Flags, last: Flags): Flags {
  const names = Object.keys({ ...first, ...last });
  return foldKubeletArguments(
    Object.fromEntries(names.map((name) => [name, [...(first[name] ?? []), ...(last[name] ?? [])]])),
  );
}

function binaryOf(host: Host, config: BootstrapConfig): BinarySource {
  const { preInstalledK0s, downloadURL } = config.spec;
  if (preInstalledK0s) return { from: 'existing' };
  if (downloadURL?.startsWith('oci:'))
    throw misfit(host, config, 'has an oci URL, which is not supported over SSH');
  // In a cluster file's URL, `%` starts a token.
  return { from: 'host', url: downloadURL?.replaceAll('%', '%%') || undefined };
}

function hostFile(host: Host, config: BootstrapConfig, file: UserFile): HostFile {
  const { path, content, mode, secret } = file;
  if (!isUtf8(content))
    throw misfit(host, config, `has binary content for ${path}; use the host's files instead`);
  const data = secret ? new Sensitive(content.toString()) : content.toString();
  return { source: { from: 'data', data }, destination: path, mode, directoryMode: 0o755 };
}
