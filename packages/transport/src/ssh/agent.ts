import { connect } from 'node:net';

const REQUEST_IDENTITIES = Buffer.from([0, 0, 0, 1, 11]);
const TIMEOUT_MS = 5000;

/** The agent's public keys in base64; none if it does not answer. ssh2's own list hides certificates. */
export async function listAgentKeys(socketPath: string): Promise<string[]> {
  const socket = connect({ path: socketPath, signal: AbortSignal.timeout(TIMEOUT_MS) });
  socket.write(REQUEST_IDENTITIES);
  let reply = Buffer.alloc(0);
  try {
    for await (const chunk of socket) {
      reply = Buffer.concat([reply, chunk as Buffer]);
      if (reply.length >= 4 && reply.length >= 4 + reply.readUInt32BE(0)) break;
    }
    // After the length, the type and the count come a key and a comment for each identity.
    const fields: Buffer[] = [];
    for (let offset = 9; offset < reply.length;) {
      const end = offset + 4 + reply.readUInt32BE(offset);
      fields.push(reply.subarray(offset + 4, end));
      offset = end;
    }
    return fields.filter((_, index) => index % 2 === 0).map((key) => key.toString('base64'));
  } catch {
    return [];
  }
}
