import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, request } from 'node:https';
import { isIPv6 } from 'node:net';
import { text } from 'node:stream/consumers';
import { ApiError } from './api/errors.js';
import { messageOf } from './output.js';
import type { KeyPair } from './pki.js';

export interface Endpoint extends Partial<KeyPair> {
  server: string;
  ca?: string;
  token?: string;
  timeoutMs?: number;
}

/** Returns text or a value for JSON, or nothing when it has taken over the response. */
export type Handler = (request: IncomingMessage, body: unknown, response: ServerResponse) => Promise<unknown>;

export function httpsUrl(host: string, port: number): string {
  return `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

export async function open(
  to: Endpoint,
  method: string,
  path: string,
  body?: unknown,
): Promise<IncomingMessage> {
  const outgoing = request(to.server + path, {
    method,
    ca: to.ca,
    cert: to.cert,
    key: to.key,
    headers: {
      'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      ...(to.token && { authorization: `Bearer ${to.token}` }),
    },
    signal: to.timeoutMs ? AbortSignal.timeout(to.timeoutMs) : undefined,
  });
  outgoing.on('error', () => undefined).end(body === undefined ? undefined : JSON.stringify(body));
  const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
  if ((response.statusCode ?? 500) < 300) return response;
  const status = JSON.parse(await text(response)) as ApiError;
  throw new ApiError(status.reason, status.message);
}

export async function call<T>(to: Endpoint, method: string, path: string, body?: unknown): Promise<T> {
  return JSON.parse(await text(await open(to, method, path, body))) as T;
}

export async function serve(port: number, tls: KeyPair & { ca: string }, handle: Handler): Promise<void> {
  const options = { ...tls, requestCert: true, rejectUnauthorized: false, keepAliveTimeout: 60_000 };
  const server = createServer(options, (incoming, response) => void respond(incoming, response, handle));
  await once(server.listen(port, '0.0.0.0'), 'listening');
}

async function respond(incoming: IncomingMessage, response: ServerResponse, handle: Handler): Promise<void> {
  response.setHeader('content-type', 'application/json');
  try {
    const body = await text(incoming);
    const answer = await handle(incoming, body ? JSON.parse(body) : undefined, response);
    // As the API server does for a person's tools.
    const indent = /^(curl|Wget|Mozilla)/.test(incoming.headers['user-agent'] ?? '') ? 2 : 0;
    if (answer !== undefined)
      response.end(typeof answer === 'string' ? answer : `${JSON.stringify(answer, null, indent)}\n`);
  } catch (cause) {
    const { reason, message, code } =
      cause instanceof ApiError ? cause : new ApiError('InternalError', messageOf(cause));
    const status = {
      kind: 'Status',
      apiVersion: 'v1',
      metadata: {},
      status: 'Failure',
      message,
      reason,
      code,
    };
    response.writeHead(code).end(JSON.stringify(status));
  }
}
