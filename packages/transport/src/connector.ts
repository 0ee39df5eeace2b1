import type { Connection } from './connection.js';
import { localLink } from './local.js';
import { ShellTransport } from './shell/shell-transport.js';
import { Context, type ConnectorOptions } from './ssh/context.js';
import { Router } from './ssh/router.js';
import { labelOf } from './ssh/target.js';
import type { Transport } from './transport.js';

/** Opens transports that share bastion connections, keys, known hosts and ssh_config. */
export interface Connector {
  /** Contacts nothing: the first `run` does. */
  open(connection: Connection): Transport;
  /** Closes every transport and bastion connection. */
  close(): Promise<void>;
}

export function createConnector(options: ConnectorOptions = {}): Connector {
  const context = new Context(options);
  const router = new Router(context);
  const transports: Transport[] = [];
  return {
    open(connection) {
      const isLocal = connection.type === 'local';
      const label = isLocal ? 'localhost' : labelOf(connection.address, connection.port);
      const transport = new ShellTransport({
        label,
        sudoPassword: connection.sudoPassword,
        canAllocateTerminal: !isLocal,
        address: isLocal ? undefined : async () => (await router.route(connection)).target.host,
        openLink: async () =>
          isLocal ? localLink(context.env) : router.link(await router.route(connection)),
        debug: (message) => context.debug(label, message),
      });
      transports.push(transport);
      return transport;
    },
    async close() {
      await Promise.all(transports.splice(0).map((transport) => transport.close()));
      await router.close();
    },
  };
}
