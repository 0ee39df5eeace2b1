import type { Client, ClientChannel, ParsedKey } from 'ssh2';

// Two round trips that the SSH protocol does not need and ssh2's public API cannot save. This file alone
// reaches into ssh2, whose version is pinned.

type Opener = ((error: Error | undefined, channel: ClientChannel) => void) & { type?: string };
type Signer = (data: Buffer, done: (signature: Buffer) => void) => void;

interface Internals {
  _chanMgr: { _cur: number; get(id: number): Opener; update(id: number, opener: Opener): void };
  _protocol: { authPK(user: string, key: ParsedKey, algorithm?: string, sign?: Signer): void };
}

/** Sends the signature with the key, without first asking whether the key would do (RFC 4252, section 7). */
export function signAtOnce(client: Client): void {
  const protocol = (client as unknown as Internals)._protocol;
  const send = protocol.authPK.bind(protocol);
  protocol.authPK = (user, key, algorithm, sign) => {
    const hash = algorithm?.startsWith('rsa-sha2-') ? `sha${algorithm.slice(-3)}` : undefined;
    const ownSigner: Signer = (data, done) => done(key.sign(data, hash));
    send(user, key, algorithm, sign ?? (key.isPrivateKey() ? ownSigner : undefined));
  };
}

/** Lets `exec` open its channel now, and resolves to a function that lets it send its command. */
export function openAhead(
  client: Client,
  exec: () => Promise<ClientChannel>,
): Promise<() => Promise<ClientChannel>> {
  return new Promise((resolve, reject) => {
    const started = exec();
    started.catch(reject);
    const channels = (client as unknown as Internals)._chanMgr;
    const sendCommand = channels.get(channels._cur);
    const opener: Opener = (error, channel) => {
      if (error) return sendCommand(error, channel);
      resolve(() => {
        sendCommand(undefined, channel);
        return started;
      });
    };
    channels.update(channels._cur, Object.assign(opener, { type: sendCommand.type }));
  });
}
