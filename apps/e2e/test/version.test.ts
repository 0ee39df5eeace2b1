import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { CLI } from '../support/environment.js';

const PAGES: Record<string, string> = {
  'docs.k0sproject.io/stable.txt': 'v1.34.3+k0s.0\n',
  'docs.k0sproject.io/latest.txt': 'v1.35.0-rc.1+k0s.0\n',
  'api.github.com/repos/k0sproject/k0sctl/releases?per_page=20': JSON.stringify([
    { tag_name: 'v0.33.0-rc.1', prerelease: true },
    { tag_name: 'v0.32.2', prerelease: false },
  ]),
};

it('looks up the newest releases, through a proxy that answers for their servers', async () => {
  const home = await mkdtemp(join(tmpdir(), 'k0sway-version-'));
  const [key, cert] = [join(home, 'key.pem'), join(home, 'cert.pem')];
  const names = 'subjectAltName=DNS:docs.k0sproject.io,DNS:api.github.com';
  await execa`openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext ${names} -keyout ${key} -out ${cert}`;
  const servers = createTlsServer(
    { key: await readFile(key), cert: await readFile(cert) },
    ({ headers, url }, response) => response.end(PAGES[`${headers.host}${url}`]),
  );
  const proxy = createServer().on('connect', (_request, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    servers.emit('connection', socket);
  });
  onTestFinished(async () => {
    proxy.close();
    await rm(home, { recursive: true });
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const env = {
    HOME: home,
    NODE_EXTRA_CA_CERTS: cert,
    HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
  };
  const version = async (...flags: string[]) =>
    (await execa(process.execPath, [CLI, 'version', ...flags], { env, extendEnv: false })).stdout;

  expect(await version('--k0s')).toBe('v1.34.3+k0s.0');
  expect(await version('--k0s', '--pre')).toBe('v1.35.0-rc.1+k0s.0');
  expect(await version('--k0sctl')).toBe('v0.32.2');
  expect(await version('--k0sctl', '--pre')).toBe('v0.33.0-rc.1');
});
