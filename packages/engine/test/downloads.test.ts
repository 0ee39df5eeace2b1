import { once } from 'node:events';
import { mkdir, readFile, utimes, writeFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { Sensitive } from '@k0sway/secrets';
import { expect, onTestFinished, test } from 'vitest';
import { Cache } from '../src/artifacts/cache.js';
import { sha256 } from '../src/digest.js';
import { plan, pullCache } from '../src/index.js';
import { answering, folder } from './support.js';
import { clusterOf, V33, V34 } from './world.js';

const CONTENT = 'the bytes of a k0s binary';
const DIGEST = sha256(CONTENT);

type Answer = (response: ServerResponse, request: IncomingMessage) => void;

const whole: Answer = (response) => response.end(CONTENT);
const status =
  (code: number): Answer =>
  (response) =>
    response.writeHead(code).end();
const ranged: Answer = (response, { headers }) =>
  response.writeHead(headers.range ? 206 : 200).end(CONTENT.slice(Number(/\d+/.exec(headers.range ?? '0'))));

/** Gives the answers in turn, and then the last again. */
async function serve(...answers: Answer[]) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) =>
    (answers[requests.push(request) - 1] ?? answers.at(-1)!)(response, request),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}

function cacheIn(root: string, env = {}) {
  return new Cache({
    env: { K0SWAY_CACHE_DIR: root, ...env },
    signal: new AbortController().signal,
    emit: () => {},
  });
}

async function fetched(cache: Cache, url: string, token?: Sensitive) {
  return readFile(await cache.fetch('k0s', url, DIGEST, token), 'utf8');
}

async function withPart(start: string) {
  const cache = cacheIn(await folder());
  await mkdir(dirname(cache.pathOf(DIGEST)));
  await writeFile(`${cache.pathOf(DIGEST)}.part`, start);
  return cache;
}

test('a file is fetched once, and again only when the copy is damaged', async () => {
  const [root, { url, requests }] = [await folder(), await serve(whole)];
  await Promise.all([cacheIn(root)].flatMap((cache) => [fetched(cache, url), fetched(cache, url)]));
  await fetched(cacheIn(root), url);
  expect(requests).toHaveLength(1);
  await writeFile(cacheIn(root).pathOf(DIGEST), 'damaged');
  expect(await fetched(cacheIn(root), url)).toBe(CONTENT);
});

test('a passing failure and a cut connection are tried again', async () => {
  const cut: Answer = (response) =>
    response.writeHead(200, { 'content-length': CONTENT.length }).write('the ', () => response.destroy());
  const { url } = await serve(status(503), cut, ranged);
  expect(await fetched(cacheIn(await folder()), url)).toBe(CONTENT);
});

test.each([
  ['a server that resumes', 'the bytes', ranged],
  ['a server that cannot', 'the bytes', whole],
  ['a damaged start', 'THE BYTES', ranged],
])('what an earlier run left is carried on, with %s', async (_, start, answer) => {
  const { url, requests } = await serve(answer);
  expect(await fetched(await withPart(start), url)).toBe(CONTENT);
  expect(requests[0]!.headers.range).toBe('bytes=9-');
});

test("a refusal is not tried again, and does not show the URL's password", async () => {
  const { url, requests } = await serve(status(404));
  const error = await fetched(cacheIn(await folder()), url.replace('//', '//me:hidden@')).catch(
    (thrown) => thrown,
  );
  expect(error).toMatchObject({ code: 'download-failed', message: expect.stringContaining('404') });
  expect(error.message).not.toContain('hidden');
  expect(requests.map(({ headers }) => headers.authorization)).toEqual([`Basic ${btoa('me:hidden')}`]);
});

test('the signature of a URL is sent, and not shown in an error', async () => {
  const { url, requests } = await serve(status(403));
  const error = await fetched(cacheIn(await folder()), `${url}/k0s?signature=hidden`).catch(
    (thrown) => thrown,
  );
  expect(error.message).toBe(`Could not download ${url}/k0s: the server answered 403.`);
  expect(requests[0]!.url).toBe('/k0s?signature=hidden');
});

test("an interruption while a program's digest is fetched is not taken for a refusal", async () => {
  const interruption = new AbortController();
  const { url } = await serve(() => interruption.abort());
  const cluster = await clusterOf({
    hosts: { c1: { role: 'single', node: { crictl: { url: `${url}/crictl.tar.gz` } } } },
    k0s: { sha256: DIGEST },
  });
  const host = answering(() => ({ machine: 'x86_64', end: '' }));
  const options = { ...host, signal: interruption.signal, env: { K0SWAY_CACHE_DIR: await folder() } };
  await expect(plan(cluster, options)).rejects.toMatchObject({ kind: 'interrupted' });
});

test('other bytes than the pinned ones are not kept', async () => {
  const [cache, { url }] = [cacheIn(await folder()), await serve((response) => response.end('other'))];
  await expect(fetched(cache, url)).rejects.toMatchObject({ code: 'digest-mismatch' });
  expect(cache.holds(DIGEST)).toBe(false);
});

test('a token does not follow a redirect to another server', async () => {
  const storage = await serve(whole);
  const front = await serve((response) => response.writeHead(302, { location: storage.url }).end());
  await fetched(cacheIn(await folder()), front.url, new Sensitive('token'));
  expect([front, storage].map(({ requests }) => requests[0]!.headers.authorization)).toEqual([
    'Bearer token',
    undefined,
  ]);
});

test.each([
  ['HTTP_PROXY', '', [1, 0]],
  ['http_proxy', '', [1, 0]],
  ['HTTP_PROXY', '127.0.0.1', [0, 1]],
])('%s is honoured, with NO_PROXY=%j', async (name, NO_PROXY, counts) => {
  const [proxy, origin] = [await serve(whole), await serve(whole)];
  await fetched(cacheIn(await folder(), { [name]: proxy.url, NO_PROXY }), origin.url);
  expect([proxy.requests.length, origin.requests.length]).toEqual(counts);
});

const list: Answer = (response) => response.end(`${DIGEST} *k0s-${V34}-amd64\n`);

async function puller(mirror: string) {
  const cluster = await clusterOf({ hosts: { c1: { uploadBinary: true } }, k0s: { mirror } });
  const options = { ...answering(() => ({})), env: { K0SWAY_CACHE_DIR: await folder() } };
  return () => pullCache(cluster, options);
}

test("a mirror gives the release's list and its binary, once", async () => {
  const { url, requests } = await serve(list, whole);
  const pull = await puller(url);
  await pull();
  expect(await pull()).toMatchObject([{ sha256: DIGEST }]);
  expect(requests.map((request) => decodeURIComponent(request.url!))).toEqual([
    `/${V34}/sha256sums.txt`,
    `/${V34}/k0s-${V34}-amd64`,
  ]);
});

test('a pool’s own version and a node’s programs are pulled too', async () => {
  const { url, requests } = await serve((response, request) => {
    const [, version, name] = decodeURIComponent(request.url!).split('/');
    const own = `${CONTENT} ${version}`;
    response.end(name === 'sha256sums.txt' ? `${sha256(own)}  k0s-${version}-amd64\n` : own);
  });
  const program = { url: `${url}/proxy/kube-proxy`, sha256: sha256(`${CONTENT} proxy`) };
  const cluster = await clusterOf({
    hosts: {
      c1: {},
      w1: { pool: 'old' },
      w2: { node: { proxy: { auth: 'token', binary: program, token: 'a-token' } } },
    },
    pools: { old: { version: V33 } },
    k0s: { mirror: url },
  });
  const pulled = await pullCache(cluster, {
    ...answering(() => ({})),
    env: { K0SWAY_CACHE_DIR: await folder() },
  });
  expect(pulled.map(({ name }) => name)).toEqual([`k0s ${V34}`, `k0s ${V33}`, 'kube-proxy']);
  expect(requests).toHaveLength(5);
});

test('a list without the binary is refused, and not believed for good', async () => {
  let answer: Answer = (response) => response.end('<html>Please log in</html>');
  const { url } = await serve((response, request) =>
    (request.url!.endsWith('.txt') ? answer : whole)(response, request),
  );
  const pull = await puller(url);
  await expect(pull()).rejects.toMatchObject({ code: 'no-digest' });
  answer = list;
  expect(await pull()).toMatchObject([{ sha256: DIGEST }]);
});

test('a large local file that changes is hashed again, though its size and date stay', async () => {
  const root = await folder();
  const path = join(root, 'k0s');
  for (const fill of ['a', 'b']) {
    const bytes = Buffer.alloc(5 << 20, fill);
    await writeFile(path, bytes);
    await utimes(path, 0, 0);
    expect(await cacheIn(root).digestOf(path)).toBe(sha256(bytes));
  }
});
