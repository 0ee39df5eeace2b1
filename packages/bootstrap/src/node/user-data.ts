import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { describeInstall, type Install, k0sConfigText, type ValueMap, writeYaml } from '@k0sway/config';
import { K0swayError, Sensitive } from '@k0sway/secrets';
import { quote } from 'shlex';
import { authorityFiles, type Authorities } from '../pki.js';
import type { Owner, WorkloadCluster } from '../resources/cluster-api.js';
import type { BootstrapConfig } from '../resources/config.js';
import { type DataLookup, readContent } from '../resources/data.js';
import { tunnelClient, TUNNEL_STACK } from '../tunnel/manifests.js';
import type { Tunnel } from '../tunnel/settings.js';
import { readCustomData } from './custom-data.js';
import { type NodeFile, PRIVATE, textFile, userFiles } from './files.js';
import { controllerK0sConfig } from './k0s-config.js';
import type { Releases } from './releases.js';
import { bootstrapScript } from './script.js';

const MACHINE_LABEL = 'k0smotron.io/machine-name';
const LONGEST_LABEL_VALUE = 63;

/** All that one machine's user data is made from. */
export interface NodeInput {
  config: BootstrapConfig;
  owner?: Owner;
  cluster?: WorkloadCluster;
  /** False for the controller that founds the cluster. */
  joins: boolean;
  /** For the founder. k0s makes those that are missing. */
  authorities?: Authorities;
  tunnel?: Tunnel;
  lookup: DataLookup;
  releases: Releases;
}

/** Finishes the cloud-config. It cannot fail, so no token is ever made in vain. */
export type UserDataWriter = (joinToken?: Sensitive) => Sensitive;

export async function prepareUserData(input: NodeInput): Promise<UserDataWriter> {
  const { config, owner, joins, lookup, releases } = input;
  const { spec, before, after, customUserData, sha256 } = config;
  const version = config.version ?? owner?.version;
  const install = installOf(input);
  const own = await userFiles(config, lookup);
  const files = [...controllerFiles(input, install, version), ...own];
  const scriptPath = posix.join(spec.workingDir ?? '/etc', 'k0s-bootstrap.sh');
  const paths = [...files.map(({ path }) => path), scriptPath, ...(joins ? [install.paths.token] : [])];
  const repeated = paths.find((path, index) => paths.indexOf(path) < index);
  if (repeated) {
    const message = `${config.kind} "${config.metadata.name}" lists ${repeated}, which the install writes itself.`;
    throw new K0swayError('file-conflict', message, { kind: 'usage', hint: 'Give the file another path.' });
  }
  const custom = customUserData && readCustomData(await readContent(customUserData, lookup), paths);
  const wanted = { version, url: spec.downloadURL || undefined, sha256 };
  const downloads = spec.preInstalledK0s ? [] : await releases.pin(wanted);
  const script = textFile(scriptPath, bootstrapScript({ before, downloads, install, after }), 0o700);

  return (joinToken) => {
    const token = joinToken ? [textFile(install.paths.token, joinToken.reveal(), PRIVATE)] : [];
    const document = writeYaml({
      ...custom?.settings,
      // cloud-init stops writing at a file that fails, but goes on to the commands. So the script is last.
      write_files: [...(custom?.files ?? []), ...[...token, ...files, script].map(fileEntry)],
      runcmd: [`sh ${quote(scriptPath)} || exit 1`, ...(custom?.commands ?? [])],
    });
    return new Sensitive(`#cloud-config\n${document}`);
  };
}

/** The machines of a pool share their data, so they cannot take a name from it. */
function machineNameOf({ owner }: NodeInput): string | undefined {
  return owner?.kind === 'Machine' ? owner.name : undefined;
}

function installOf(input: NodeInput): Install {
  const { args, spec, role, metadata } = input.config;
  const machine = machineNameOf(input);
  const folder = spec.workingDir ?? '/etc';
  const labelled = machine && machine.length <= LONGEST_LABEL_VALUE && args.role !== 'controller';
  const labels = labelled
    ? { labels: [`${MACHINE_LABEL}=${machine}`, ...(args.flags.labels ?? [])] }
    : undefined;
  const autopilot = machine && role === 'controller' ? { AUTOPILOT_HOSTNAME: metadata.name } : undefined;
  const host = {
    ...args,
    hostname: args.hostname ?? (spec.useSystemHostname ? undefined : machine),
    installPath: spec.k0sInstallDir && posix.join(spec.k0sInstallDir, 'k0s'),
    configPath: args.configPath ?? posix.join(folder, 'k0s.yaml'),
    tokenPath: args.tokenPath ?? posix.join(folder, 'k0s.token'),
    flags: { ...args.flags, ...labels },
    environment: { ...autopilot, ...args.environment },
  };
  return describeInstall(host, { joins: input.joins, dynamicConfig: args.dynamicConfig ?? true });
}

function controllerFiles(input: NodeInput, { paths }: Install, version: string | undefined): NodeFile[] {
  const { config, cluster, tunnel, authorities = {} } = input;
  if (config.role === 'worker') return [];
  const files = authorityFiles(authorities, paths.dataDir);
  const bringsItsOwn = !config.k0s && config.spec.files?.some(({ path }) => path === paths.config);
  if (!bringsItsOwn) {
    const k0s = controllerK0sConfig(config.k0s, {
      role: config.args.role,
      cluster,
      version,
      machineName: machineNameOf(input),
      tunnelAddress: tunnel?.serverAddress,
    });
    files.unshift(textFile(paths.config, k0sConfigText(k0s).reveal(), PRIVATE));
  }
  if (tunnel) {
    const path = posix.join(paths.dataDir, 'manifests', TUNNEL_STACK, 'manifest.yaml');
    files.push(textFile(path, tunnelClient(tunnel).map(writeYaml).join('---\n'), PRIVATE));
  }
  return files;
}

function fileEntry({ path, content, mode }: NodeFile): ValueMap {
  const permissions = mode.toString(8).padStart(4, '0');
  if (isUtf8(content)) return { path, permissions, content: content.toString() };
  return { path, permissions, encoding: 'b64', content: content.toString('base64') };
}
