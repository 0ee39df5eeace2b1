import type { Client, ClientChannel } from 'ssh2';
import { openAhead } from './shortcuts.js';

/** A spare takes two round trips to make, and a short command only one. */
export const MOST_SPARES = 2;

type Open = () => Promise<ClientChannel>;

/**
 * Starts commands on one connection, and keeps channels ready for the next. After one command the spare is only open,
 * which costs the host nothing. Once a second shows that more will come, spares have their shell waiting too.
 */
export class Channels {
  readonly #client: Client;
  readonly #spares: Promise<Open>[] = [];
  #started = 0;
  #keepsSpares = true;

  constructor(client: Client) {
    this.#client = client;
  }

  /** Without a terminal, the command line is the same on every call: it reads the command from its input. */
  async start(commandLine: string, terminal: boolean): Promise<ClientChannel> {
    const open: Open = () => exec(this.#client, commandLine, terminal);
    if (terminal) return open();
    const spare = this.#spares.shift();
    const channel = await (spare?.then((take) => take()).catch(open) ?? open());
    this.#started++;
    this.#refill(open);
    return channel;
  }

  #refill(open: Open): void {
    const isFirst = this.#started === 1;
    while (this.#keepsSpares && this.#spares.length < (isFirst ? 1 : MOST_SPARES)) {
      const spare = isFirst ? openAhead(this.#client, open) : startAhead(open);
      spare.catch(() => (this.#keepsSpares = false));
      this.#spares.push(spare);
    }
  }
}

/** The server may end an idle session, and then a new one is opened. */
async function startAhead(open: Open): Promise<Open> {
  const channel = await open();
  return () => (channel.writable ? Promise.resolve(channel) : open());
}

function exec(client: Client, commandLine: string, pty: boolean): Promise<ClientChannel> {
  return new Promise((resolve, reject) => {
    client.exec(commandLine, { pty }, (error, channel) => (error ? reject(error) : resolve(channel)));
  });
}
