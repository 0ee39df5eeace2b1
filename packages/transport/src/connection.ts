import type { Sensitive } from '@k0sway/secrets';

/** ssh_config keys and their values. */
export type SshOptions = Readonly<Record<string, string>>;

interface Login {
  /** An address, a DNS name or an ssh_config alias. */
  address: string;
  /** Absent values come from ssh_config; failing that they are root and 22. */
  user?: string;
  port?: number;
  keyPath?: string;
  options: SshOptions;
}

export interface SshConnection extends Login {
  type: 'ssh';
  privateKey?: Sensitive;
  passphrase?: Sensitive;
  password?: Sensitive;
  /** A pinned public key (`ssh-ed25519 AAAA…`) or its `SHA256:…` fingerprint. */
  hostKey?: string;
  bastion?: SshConnection;
}

/** The system's `ssh` program. */
export interface OpenSshConnection extends Login {
  type: 'openssh';
  configPath?: string;
  multiplex: boolean;
}

export interface LocalConnection {
  type: 'local';
}

export type Connection = (SshConnection | OpenSshConnection | LocalConnection) & {
  sudoPassword?: Sensitive;
};
