import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { promisify } from 'node:util';
import * as fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { DIGEST, scratch, userData, worker } from './support.js';

const K0S = '#!/bin/sh\necho "k0s $1" >>"$LOG"\n[ "$1" != "$FAIL" ]\n';
const server = createServer(({ url, headers }, response) => {
  const allowed = headers.authorization === `Basic ${btoa('me:pw')}`;
  response.writeHead(allowed && url === '/k0s?a=[1]&b="$x"' ? 200 : 404).end(K0S);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
afterAll(() => void server.close());
const downloadURL = `http://me:pw@127.0.0.1:${(server.address() as AddressInfo).port}/k0s?a=[1]&b="$x"`;

/** Runs a worker's script with everything that it writes in one folder. */
async function boot(
  spec: object,
  { digest = createHash('sha256').update(K0S).digest('hex'), fail = '' } = {},
) {
  const dir = await scratch();
  const commands = { preStartCommands: ['echo before >>"$LOG"'], postStartCommands: ['k0s after'] };
  const full = { downloadURL, k0sInstallDir: `${dir}/my bin`, ...commands, ...spec };
  const { script } = await userData([worker(full)], { sha256: { amd64: digest, arm64: digest } });
  await writeFile(`${dir}/script`, script.replace('/run/cluster-api', `${dir}/run`));
  await writeFile(`${dir}/log`, '');
  const env = { PATH: '/usr/bin:/bin', LOG: `${dir}/log`, FAIL: fail };
  const { code = 0, stderr } = await promisify(execFile)('sh', [`${dir}/script`], { env }).catch(
    (error) => error,
  );
  const succeeded = existsSync(`${dir}/run/bootstrap-success.complete`);
  return { dir, code, stderr, succeeded, log: await readFile(`${dir}/log`, 'utf8') };
}

it('runs its steps in order, and then marks success', async () => {
  const log = 'before\nk0s install\nk0s start\nk0s status\nk0s after\n';
  expect(await boot({})).toMatchObject({ code: 0, succeeded: true, log });
});

it('installs nothing that has another digest', async () => {
  const result = await boot({}, { digest: DIGEST });
  expect(result).toMatchObject({ code: 1, succeeded: false, log: 'before\n' });
  expect(result.stderr).toContain(`where ${DIGEST} is expected`);
  expect(await readdir(`${result.dir}/my bin`)).toEqual([]);
});

it.each([
  ['preStartCommands[0]', { preStartCommands: ['false && true', 'echo on >>"$LOG"'] }, '', ''],
  ['preStartCommands[0]', { preStartCommands: ['exit 0'] }, '', ''],
  ['preStartCommands[0]', { preStartCommands: ['echo "open'] }, '', ''],
  ['download', { downloadURL: `${downloadURL}x` }, '', 'before\n'],
  ['install', { preStartCommands: ['set +e'] }, 'install', 'k0s install\n'],
  ['postStartCommands[0]', {}, 'after', 'before\nk0s install\nk0s start\nk0s status\nk0s after\n'],
])('stops at a failure in %s, with no sentinel: %j', async (step, spec, fail, log) => {
  const stderr = expect.stringContaining(`failed at: ${step}`);
  expect(await boot(spec, { fail })).toMatchObject({ code: 1, succeeded: false, log, stderr });
});

it('hands commands to the shell as written', async () => {
  const texts = await fc.sample(fc.string({ unit: fc.constantFrom(...'\'"\\$`{}#;é *\ta') }), {
    seed: 7,
    numRuns: 60,
  });
  const preStartCommands = texts.map((text) => `cat >>"$LOG" <<'END'\n${text}\nEND`);
  const { log } = await boot({ preStartCommands: [...preStartCommands, 'false'] });
  expect(log).toBe(`${texts.join('\n')}\n`);
});
