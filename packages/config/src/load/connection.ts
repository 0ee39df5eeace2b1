import type { Connection, SshConnection } from '../connection.js';
import type { OpenSshFields, SshFields } from '../schema/connection.js';
import type { HostFields } from '../schema/host.js';
import { nodeAt, type YamlNode } from '../yaml/node.js';
import { type Context, locate } from './context.js';

export async function readConnection(
  { ssh, openSSH, localhost }: HostFields,
  node: YamlNode,
  context: Context,
): Promise<Connection | undefined> {
  const local = typeof localhost === 'object' ? localhost.enabled : localhost;
  if ([ssh, openSSH, local].filter(Boolean).length !== 1) {
    context.report.error(node, 'a host needs exactly one of ssh, openSSH and localhost');
    return undefined;
  }
  const sudoPassword = await context.secrets.read(nodeAt(node, 'sudoPassword'));
  if (ssh) return { ...(await readSsh(ssh, nodeAt(node, 'ssh'), context)), sudoPassword };
  if (!openSSH) return { type: 'local', sudoPassword };
  const { configPath, disableMultiplexing } = openSSH;
  return {
    type: 'openssh',
    ...(await readLogin(openSSH, nodeAt(node, 'openSSH'), context)),
    configPath: configPath && (await locate(configPath, nodeAt(node, 'openSSH', 'configPath'), context)),
    multiplex: !disableMultiplexing,
    sudoPassword,
  };
}

async function readSsh(fields: SshFields, node: YamlNode, context: Context): Promise<SshConnection> {
  return {
    type: 'ssh',
    ...(await readLogin(fields, node, context)),
    // `k0sctl init` writes 22 everywhere, so k0sctl lets ssh_config overrule it.
    port: fields.port === 22 ? undefined : fields.port,
    privateKey: await context.secrets.read(nodeAt(node, 'privateKey')),
    passphrase: await context.secrets.read(nodeAt(node, 'passphrase')),
    password: await context.secrets.read(nodeAt(node, 'password')),
    hostKey: fields.hostKey,
    bastion: fields.bastion && (await readSsh(fields.bastion, nodeAt(node, 'bastion'), context)),
  };
}

async function readLogin(
  { address, user, port, keyPath, options = {} }: SshFields | OpenSshFields,
  node: YamlNode,
  context: Context,
): Promise<Pick<SshConnection, 'address' | 'user' | 'port' | 'keyPath' | 'options'>> {
  if (/^[^:]+:\d+$|@|\/\//.test(address)) {
    context.report.error(
      nodeAt(node, 'address'),
      '"address" must stand alone; "user" and "port" are fields too',
    );
  }
  return {
    address: address.replace(/^\[(.*)\]$/, '$1'),
    user,
    port,
    keyPath: keyPath && (await locate(keyPath, nodeAt(node, 'keyPath'), context)),
    options: Object.fromEntries(Object.entries(options).map(([name, value]) => [name, optionText(value)])),
  };
}

function optionText(value: string | number | boolean): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  return String(value);
}
