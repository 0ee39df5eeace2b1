import { connect } from 'node:net';
import { WireReader } from './wire.js';

const REQUEST_IDENTITIES = Buffer.from([0, 0, 0, 1, 11]);
/** The reply's length, its type and the number of keys. */
const HEADER_BYTES = 9;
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
  } catch {
    return [];
  }
  const keys: string[] = [];
  const fields = new WireReader(reply, HEADER_BYTES);
  while (!fields.atEnd) {
    keys.push(fields.string().toString('base64'));
    fields.string(); // Its comment.
  }
  return keys;
}
