import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Server } from 'node:net';
import { Transform } from 'node:stream';

const ignore = (): void => undefined;

/** How far the line may catch up after a late timer, as a router's buffer lets it. */
const BURST_MS = 20;

/** The operator's line, which all SSH connections share. It counts bytes, and can cap the sending rate. */
export class Uplink {
  sent = 0;
  received = 0;
  #freeAt = 0;
  readonly #servers: Server[] = [];

  constructor(private readonly bitsPerSecond = Infinity) {}

  /** Returns a port on loopback that leads to the given one through this line. */
  async forward(port: number): Promise<number> {
    const options = { noDelay: true, allowHalfOpen: true };
    const server = createServer(options, (client) => {
      const host = connect({ host: '127.0.0.1', port, ...options });
      client.pipe(this.#meter()).pipe(host).pipe(client);
      host.on('data', (chunk: Buffer) => (this.received += chunk.length));
      host.on('error', () => client.destroy());
      client.on('error', ignore).on('close', () => host.destroy());
    });
    this.#servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return (server.address() as AddressInfo).port;
  }

  close(): void {
    for (const server of this.#servers) server.close();
  }

  #meter(): Transform {
    return new Transform({
      transform: (chunk: Buffer, _encoding, done) => {
        const now = performance.now();
        this.sent += chunk.length;
        this.#freeAt = Math.max(this.#freeAt, now - BURST_MS) + (chunk.length * 8000) / this.bitsPerSecond;
        if (this.#freeAt > now) setTimeout(done, this.#freeAt - now, null, chunk);
        else done(null, chunk);
      },
    });
  }
}
