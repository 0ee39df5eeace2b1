import type { Client, ClientChannel } from 'ssh2';
import { openAhead } from './shortcuts.js';

/** Starts commands on one connection. It keeps an empty channel open, which saves the next a round trip. */
export class Channels {
  readonly #client: Client;
  #spare: Promise<() => Promise<ClientChannel>> | undefined;
  #keepSpare = true;

  constructor(client: Client) {
    this.#client = client;
  }

  /** Without a terminal, the command line is the same on every call. */
  async start(commandLine: string, terminal: boolean): Promise<ClientChannel> {
    const open = (): Promise<ClientChannel> => exec(this.#client, commandLine, terminal);
    if (terminal) return open();
    const spare = this.#spare;
    this.#spare = undefined;
    const channel = await (spare?.then((send) => send()).catch(open) ?? open());
    if (this.#keepSpare && !this.#spare) {
      this.#spare = openAhead(this.#client, open);
      this.#spare.catch(() => (this.#keepSpare = false));
    }
    return channel;
  }
}

function exec(client: Client, commandLine: string, pty: boolean): Promise<ClientChannel> {
  return new Promise((resolve, reject) => {
    client.exec(commandLine, { pty }, (error, channel) => (error ? reject(error) : resolve(channel)));
  });
}
