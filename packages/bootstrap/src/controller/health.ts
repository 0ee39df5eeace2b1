import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { K0swayError, messageOf } from '@k0sway/secrets';

/** `/healthz` says that the process runs; `/readyz` that it has found Cluster API. */
export async function serveHealth(
  address: { host: string; port: number },
  isReady: () => boolean,
): Promise<Server> {
  const statusOf = (path?: string): number => {
    if (path === '/readyz') return isReady() ? 200 : 503;
    return path === '/healthz' ? 200 : 404;
  };
  const server = createServer(({ url }, response) => {
    const status = statusOf(url);
    response.writeHead(status).end(status === 200 ? 'ok\n' : '');
  });
  await once(server.listen(address), 'listening').catch((error: unknown) => {
    throw new K0swayError('health-address', `Could not serve the health endpoints: ${messageOf(error)}.`, {
      hint: 'Choose another --health-address.',
    });
  });
  return server;
}
