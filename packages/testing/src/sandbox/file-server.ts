import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';

/** Serves a folder's files over HTTP, on a free port of one address. */
export async function serveFolder(folder: string, address: string): Promise<Server> {
  const server = createServer((request, response) => {
    send(folder, request, response).catch(() =>
      response.headersSent ? response.destroy() : response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, address).unref(), 'listening');
  return server;
}

async function send(folder: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { pathname } = new URL(request.url ?? '/', 'http://sandbox');
  // Joining to the root first drops any `..` that would leave the folder.
  const path = join(folder, join('/', decodeURIComponent(pathname)));
  const file = await stat(path);
  if (!file.isFile()) throw new Error('Not a file');
  response.writeHead(200, { 'content-length': file.size });
  await pipeline(createReadStream(path), response);
}
