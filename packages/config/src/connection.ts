import type { Sensitive } from '@k0sway/secrets';
import type { OpenSshFields, SshFields } from './schema/connection.js';

type Login = Pick<SshFields, 'address' | 'user' | 'port' | 'keyPath'> & {
  options: Readonly<Record<string, string>>;
};

export type SshConnection = Login &
  Partial<Record<'privateKey' | 'passphrase' | 'password', Sensitive>> &
  Pick<SshFields, 'hostKey'> & { type: 'ssh'; bastion?: SshConnection };

export type OpenSshConnection = Login &
  Pick<OpenSshFields, 'configPath'> & { type: 'openssh'; multiplex: boolean };

/** How to reach a host. `@k0sway/transport` takes it as it is. */
export type Connection = (SshConnection | OpenSshConnection | { type: 'local' }) & {
  sudoPassword?: Sensitive;
};

export function addressOf(connection: Connection): string {
  return connection.type === 'local' ? '127.0.0.1' : connection.address;
}
