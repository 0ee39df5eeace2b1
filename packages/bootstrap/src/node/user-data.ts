import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { type Install, k0sConfigText, type ValueMap, writeYaml } from '@k0sway/config';
import { Sensitive } from '@k0sway/secrets';
import { quote } from 'shlex';
import { badInput } from '../errors.js';
import { authorityFiles, type Authorities } from '../pki.js';
import type { Owner, WorkloadCluster } from '../resources/cluster-api.js';
import type { BootstrapConfig } from '../resources/config.js';
import { type DataLookup, readContent, yamlStream } from '../resources/data.js';
import { parseK0sVersion } from '../resources/schema.js';
import { tunnelClient, TUNNEL_STACK } from '../tunnel/manifests.js';
import type { Tunnel } from '../tunnel/settings.js';
import { readCustomData } from './custom-data.js';
import { type NodeFile, PRIVATE, textFile, userFiles } from './files.js';
import { installOf, machineNameOf } from './install.js';
import { controllerK0sConfig } from './k0s-config.js';
import type { Download, Releases } from './releases.js';
import { bootstrapScript } from './script.js';

/** All that one machine's user data is made from. */
interface NodeInput {
  config: BootstrapConfig;
  owner?: Owner;
  cluster?: WorkloadCluster;
  /** False for the controller that founds the cluster. */
  joins: boolean;
  /** For the founder. k0s makes those that are missing. */
  authorities?: Authorities;
  tunnel?: Tunnel;
  /** For a controller that has no k0s configuration of its own. */
  defaultK0s?: ValueMap;
  lookup: DataLookup;
  releases: Releases;
}

/** Finishes the cloud-config. It cannot fail, so no token is ever made in vain. */
type UserDataWriter = (joinToken?: Sensitive) => Sensitive;

export async function prepareUserData(input: NodeInput): Promise<UserDataWriter> {
  const { config, owner, joins, lookup } = input;
  const { spec, before, after, customUserData } = config;
  const version = config.version ?? parseK0sVersion(owner?.version);
  const install = installOf(config, owner, joins);
  const own = await userFiles(config, lookup);
  const files = [...controllerFiles(input, install, version), ...own];
  const scriptPath = posix.join(spec.workingDir ?? '/etc', 'k0s-bootstrap.sh');
  const paths = [...files.map(({ path }) => path), scriptPath, ...(joins ? [install.paths.token] : [])];
  const repeated = paths.find((path, index) => paths.indexOf(path) < index);
  if (repeated) {
    const message = `${config.kind} "${config.metadata.name}" lists ${repeated}, which the install writes itself.`;
    throw badInput('file-conflict', message, 'Give the file another path.');
  }
  const custom = customUserData && readCustomData(await readContent(customUserData, lookup), paths);
  const downloads = await downloadsOf(input, version);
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

async function downloadsOf({ config, owner, releases }: NodeInput, version?: string): Promise<Download[]> {
  const { spec, sha256 } = config;
  if (spec.preInstalledK0s) return [];
  const url = spec.downloadURL || undefined;
  // The latest release must not stand in for a version that was stated and not understood.
  if (!version && !url && owner?.version) {
    const message = `${owner.kind} "${owner.name}" has the version "${owner.version}", which is no k0s version.`;
    throw badInput('no-version', message, "Write it as v1.34.3, or set the config's spec.version.");
  }
  return releases.pin({ version, url, sha256 });
}

function controllerFiles(input: NodeInput, { paths }: Install, version: string | undefined): NodeFile[] {
  const { config, cluster, tunnel, authorities = {} } = input;
  if (config.role === 'worker') return [];
  const files = authorityFiles(authorities, paths.dataDir);
  const bringsItsOwn = !config.k0s && config.spec.files?.some(({ path }) => path === paths.config);
  if (!bringsItsOwn) {
    const k0s = controllerK0sConfig(config.k0s ?? input.defaultK0s, {
      role: config.args.role,
      cluster,
      version,
      machineName: machineNameOf(input.owner),
      tunnelAddress: tunnel?.serverAddress,
    });
    files.unshift(textFile(paths.config, k0sConfigText(k0s).reveal(), PRIVATE));
  }
  if (tunnel) {
    const path = posix.join(paths.dataDir, 'manifests', TUNNEL_STACK, 'manifest.yaml');
    files.push(textFile(path, yamlStream(tunnelClient(tunnel)), PRIVATE));
  }
  return files;
}

function fileEntry({ path, content, mode }: NodeFile): ValueMap {
  const permissions = mode.toString(8).padStart(4, '0');
  if (isUtf8(content)) return { path, permissions, content: content.toString() };
  return { path, permissions, encoding: 'b64', content: content.toString('base64') };
}
