import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readFile, stat, utimes, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import type { Command, Transport } from '@k0sway/transport';
import { describe, expect, test } from 'vitest';
import type { WantedFile } from '../src/artifacts/artifact.js';
import { sha256 } from '../src/digest.js';
import { scriptText } from '../src/host/scripts.js';
import { assignments } from '../src/host/variables.js';
import { Run } from '../src/run/context.js';
import { deliver, stagedPathOf } from '../src/run/deliver.js';
import { withSession } from '../src/session.js';
import { answering, folder } from './support.js';
import { hosts, World } from './world.js';

const CONTENT = 'a file of some length';
// The scripts keep their state in /var/lib, so they run where a temporary folder is mounted over it.
const CONFINED = ['-rm', 'sh', '-c', 'mount --bind "$0" /var/lib && exec "$@"'];
const canConfine =
  spawnSync('unshare', [...CONFINED, dirname(fileURLToPath(import.meta.url)), 'true']).status === 0;

async function confinedHost() {
  const root = await folder();
  const at = (name: string) => join(root, name);
  await mkdir(at('lib/k0sway'), { recursive: true });
  await writeFile(at('restorecon'), `#!/bin/sh\necho "$@" >>"$0.log"\n`, { mode: 0o755 });

  const sh = async (script: string, input: Uint8Array | string = '') => {
    await writeFile(at('script'), script);
    const env = { PATH: `${root}:${process.env.PATH}` };
    const words = [...CONFINED, at('lib'), 'sh', at('script')];
    const { status, stdout, stderr } = spawnSync('unshare', words, { input, env, encoding: 'utf8' });
    return { exitCode: status!, stdout, stderr };
  };

  const offsets: number[] = [];
  const run = async ({ script, variables = {}, stdin }: Command) => {
    offsets.push(Number(variables.OFFSET));
    return sh(assignments(variables) + script, await buffer(stdin as Readable));
  };
  const transport: Transport = { run, close: () => Promise.resolve() };
  const declaration = await new World({ hosts: hosts('c1') }).declare();
  const target = declaration.targets[0]!;
  const file: WantedFile = {
    destination: at('placed'),
    mode: 0o640,
    directoryMode: 0o755,
    artifact: {
      name: 'file',
      origin: { from: 'data', data: CONTENT },
      sha256: sha256(CONTENT),
      public: false,
    },
  };
  const options = { ...answering(() => ({})), connector: { open: () => transport, close: transport.close } };
  const place = (sent = file) =>
    withSession(declaration.cluster, options, (session) =>
      deliver(new Run(session, declaration, {}), target, sent, true),
    );
  return { at, sh, file, place, offsets, staged: stagedPathOf(target, file) };
}

describe.skipIf(!canConfine)('on a host', () => {
  test('a placed file has its mode, and is given to restorecon', async () => {
    const { at, place } = await confinedHost();
    await place();
    expect((await stat(at('placed'))).mode & 0o777).toBe(0o640);
    expect((await readFile(at('restorecon.log'), 'utf8')).split('\n')).toContain(at('placed'));
  });

  test.each([
    ['carries on from what is there', 'a file', [0, 6]],
    ['starts again when that is damaged', 'A FILE', [0, 6, 0]],
    ['starts again when that is too long', `${CONTENT} and more`, [0]],
  ])('an upload %s', async (_, start, expected) => {
    const { at, place, staged, offsets } = await confinedHost();
    await writeFile(staged, start);
    await place();
    expect(offsets).toEqual(expected);
    expect(await readFile(at('placed'), 'utf8')).toBe(CONTENT);
  });

  test('a download carries on from one that a killed run left going, and that one cannot spoil it', async () => {
    const { at, sh, staged } = await confinedHost();
    // It fetches a byte at a time, and stops at the sixth and the ninth until it is told to go on.
    const curl = `for out; do :; done; exec >>"$out"; from=$(stat -c %s "$out"); echo $from >>"$0.starts"
      for byte in $(seq $((from + 1)) ${CONTENT.length}); do
        printf %s '${CONTENT}' | cut -b $byte | tr -d '\\n'
        [ $byte != $PAUSE ] || { : >"$0.at-$byte"; until [ -e "$0.go-$byte" ]; do sleep 0.01; done; }
      done`;
    await writeFile(at('curl'), `#!/bin/sh\n${curl}`, { mode: 0o755 });
    const inputs = { STAGED: staged, SHA256: sha256(CONTENT), SOURCE: 'url', MODE: '600' };
    const unused = { DESTINATION: '', OWNER: '', EXPORTS: '', CURL_CONFIG: '', DIRECTORY_UMASK: '' };
    await writeFile(at('receive'), assignments({ ...inputs, ...unused }) + scriptText('receive'));

    const { stdout } = await sh(`cd ${at('')}
      begin() { PAUSE=$1 sh receive >/dev/null & until [ -e curl.at-$1 ]; do sleep 0.01; done; }
      begin 6; orphan=$!; begin 9
      : >curl.go-6; wait $orphan; : >curl.go-9; wait $!
      echo $? $(cat curl.starts) .placed*`);

    expect(stdout).toBe(`0 0 6 ${basename(staged)}\n`);
    expect(await readFile(staged, 'utf8')).toBe(CONTENT);
  });

  test('a file with another digest replaces nothing, and is not kept', async () => {
    const { at, place, file, staged } = await confinedHost();
    await writeFile(at('placed'), 'as it was');
    const artifact = { ...file.artifact, origin: { from: 'data', data: 'corrupt' } } as const;
    await expect(place({ ...file, artifact })).rejects.toMatchObject({ code: 'digest-mismatch' });
    expect([await readFile(at('placed'), 'utf8'), existsSync(staged)]).toEqual(['as it was', false]);
  });

  test('a known file is not hashed again until it changes, though its size and date stay', async () => {
    const { at, sh } = await confinedHost();
    const library = `${assignments({ FILE: at('k0s') })}${scriptText('lib/digest')}\n`;
    const write = (content: string) => writeFile(at('k0s'), content).then(() => utimes(at('k0s'), 0, 0));
    await write('one');
    await sh(`${library}remember "$FILE" remembered`);
    expect((await sh(`${library}digest_of "$FILE"`)).stdout).toBe('remembered');
    await write('two');
    expect((await sh(`${library}digest_of "$FILE"`)).stdout).toBe(sha256('two'));
  });

  test('a read that is told to come back later goes to kubectl, which waits, and any other refusal fails', async () => {
    const { sh } = await confinedHost();
    const read = (status: number) =>
      sh(`${scriptText('lib/kubectl')}
        curl_api() { echo "curl: (22) The requested URL returned error: ${status}" >&2; return 22; }
        kubectl_as() { echo answer; }
        read_api admin.conf /charts 5`);
    expect(await read(429)).toEqual({ exitCode: 0, stdout: 'answer\n', stderr: '' });
    expect(await read(404)).toEqual({ exitCode: 1, stdout: '', stderr: expect.stringContaining('404') });
  });

  test('a rebooted node counts only by a status from this boot', async () => {
    const { sh } = await confinedHost();
    const passes = async (bootID: string) => {
      const STATUS = JSON.stringify({ nodeInfo: { bootID, kubeletVersion: 'v1.34.3+k0s' } });
      const inputs = assignments({ STATUS, VERSION: 'v1.34.3+k0s.0', NODE: 'w1', CHECKS: 'booted' });
      const script = `${inputs}${scriptText('lib/health')}\nas_node() { echo "$STATUS"; }\npass_checks`;
      return (await sh(script)).exitCode === 0;
    };
    const current = (await readFile('/proc/sys/kernel/random/boot_id', 'utf8')).trim();
    expect([await passes(current), await passes('an-earlier-boot')]).toEqual([true, false]);
  });
});
