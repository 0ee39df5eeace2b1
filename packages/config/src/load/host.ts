import { holdsCredential, isCredentialName, type MaybeSensitive, Sensitive } from '@k0sway/secrets';
import { isIP } from 'node:net';
import type { BinarySource, Host } from '../cluster.js';
import { addressOf, type Connection } from '../connection.js';
import { kubeletArgument } from '../k0s/flags.js';
import { type HostFields, hostSchema } from '../schema/host.js';
import { soundPart } from '../yaml/check.js';
import { entriesOf, itemsOf, nodeAt, textOf, type YamlNode } from '../yaml/node.js';
import { readConnection } from './connection.js';
import { type Context, localPath, locate } from './context.js';
import { readHooks } from './hooks.js';
import { readHostFiles } from './host-files.js';
import { readInstallFlags } from './install-flags.js';
import { readPreparation } from './node.js';
import { isSecret } from './secret-reader.js';

export interface HostEntry {
  host: Host;
  node: YamlNode;
  /** Its install flags turn dynamic configuration on. */
  dynamicConfig: boolean;
}

export async function readHost(
  node: YamlNode,
  spec: YamlNode,
  context: Context,
): Promise<HostEntry | undefined> {
  const fields = soundPart(hostSchema, node);
  if (!fields) return undefined;
  const { report } = context;
  const { dynamicConfig, environment, ...settings } = readInstallFlags(
    fields,
    nodeAt(node, 'installFlags'),
    report,
  );
  const privateAddresses = [fields.privateAddress ?? []].flat();
  if (new Set(privateAddresses.map(isIP)).size < privateAddresses.length) {
    report.error(
      nodeAt(node, 'privateAddress'),
      '"privateAddress" takes at most one IPv4 and one IPv6 address',
    );
  }
  if (settings.noTaints && settings.role !== 'controller+worker') {
    report.warn(nodeAt(node, 'noTaints'), '"noTaints" affects only the role controller+worker');
  }
  // k0sctl leaves a single node its system name, and adopting it must not rename it.
  const stated = settings.role === 'single' ? undefined : fields.hostname;
  const host = {
    ...settings,
    hostname: stated ?? kubeletArgument(settings.flags, 'hostname-override')?.toLowerCase(),
    pool: fields.pool,
    ...(await readPreparation({ ...fields, role: settings.role }, node, spec, context)),
    bootstrap: fields.bootstrap && {
      ...fields.bootstrap,
      file: fields.bootstrap.file && localPath(fields.bootstrap.file, context),
    },
    privateInterface: fields.privateInterface,
    privateAddresses,
    binary: await readBinarySource(fields, node, context),
    installPath: fields.k0sInstallPath,
    environment: await readEnvironment(environment, node, context),
    files: await readHostFiles(fields.files, nodeAt(node, 'files'), context, settings.dataDir),
    hooks: readHooks(nodeAt(node, 'hooks'), report),
  };
  const connection = await readConnection(fields, node, context);
  if (!connection) return undefined;
  return {
    host: { name: fields.hostname ?? endpointOf(connection), connection, ...host },
    node,
    dynamicConfig,
  };
}

/** The address, with the port unless that is 22. */
export function endpointOf(connection: Connection): string {
  const address = addressOf(connection);
  const port = connection.type === 'local' ? 22 : (connection.port ?? 22);
  if (port === 22) return address;
  return address.includes(':') ? `[${address}]:${port}` : `${address}:${port}`;
}

async function readBinarySource(fields: HostFields, node: YamlNode, context: Context): Promise<BinarySource> {
  const { useExistingK0s, k0sBinaryPath, uploadBinary, k0sDownloadURL } = fields;
  if (useExistingK0s && (k0sBinaryPath || uploadBinary || k0sDownloadURL)) {
    const message = '"useExistingK0s" excludes k0sBinaryPath, uploadBinary and k0sDownloadURL';
    context.report.error(nodeAt(node, 'useExistingK0s'), message);
  }
  if (useExistingK0s) return { from: 'existing' };
  if (k0sBinaryPath)
    return { from: 'path', path: await locate(k0sBinaryPath, nodeAt(node, 'k0sBinaryPath'), context) };
  return uploadBinary ? { from: 'cache' } : { from: 'host', url: k0sDownloadURL };
}

async function readEnvironment(
  fromFlags: [name: string, value: string][],
  host: YamlNode,
  { secrets }: Context,
): Promise<Host['environment']> {
  const flags = nodeAt(host, 'installFlags');
  const guard = (name: string, text: string, { holdsSecret }: YamlNode): MaybeSensitive => {
    if (text !== '' && isCredentialName(name)) return secrets.keep(text);
    return holdsSecret || holdsCredential(text) ? new Sensitive(text) : text;
  };
  const flagOf = (name: string): YamlNode =>
    itemsOf(flags).find((entry) => textOf(entry)?.includes(`${name}=`)) ?? flags;
  const environment = new Map(fromFlags.map(([name, value]) => [name, guard(name, value, flagOf(name))]));
  for (const [name, node] of entriesOf(nodeAt(host, 'environment'))) {
    const secret = isSecret(node) ? await secrets.read(node) : undefined;
    environment.set(name, secret ?? guard(name, textOf(node) ?? '', node));
  }
  return Object.fromEntries(environment);
}
