export type {
  Connection,
  LocalConnection,
  OpenSshConnection,
  SshConnection,
  SshOptions,
} from './connection.js';
export { type Connector, createConnector } from './connector.js';
export type { ConnectorOptions } from './ssh/context.js';
export type { Command, CommandResult, Transport, TransportErrorCode, TransportEvent } from './transport.js';
export { type TrustedHostKey, trustHostKey } from './trust.js';
