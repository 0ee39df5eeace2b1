import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';

export interface SiteProxy {
  /** Makes the CLI use the proxy, and trust it. */
  env: Record<string, string>;
  close: () => void;
}

/** A proxy on loopback that itself answers for HTTPS sites. Each key of `pages` is a URL without its scheme. */
export async function startSiteProxy(folder: string, pages: Record<string, string>): Promise<SiteProxy> {
  const [key, cert] = [join(folder, 'proxy-key.pem'), join(folder, 'proxy-cert.pem')];
  const sites = new Set(Object.keys(pages).map((page) => `DNS:${page.split('/')[0]}`));
  const names = `subjectAltName=${[...sites].join()}`;
  await execa`openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext ${names} -keyout ${key} -out ${cert}`;
  const servers = createTlsServer(
    { key: await readFile(key), cert: await readFile(cert) },
    ({ headers, url }, response) => response.end(pages[`${headers.host}${url}`]),
  );
  const proxy = createServer().on('connect', (_request, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    servers.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const { port } = proxy.address() as AddressInfo;
  return {
    env: { NODE_EXTRA_CA_CERTS: cert, HTTPS_PROXY: `http://127.0.0.1:${port}` },
    close: () => void proxy.close(),
  };
}
