// `npm start`: a small sandbox cluster. K0SWAY_K0S takes what `sandbox up --k0s` takes.
import { existsSync } from 'node:fs';
import { releaseUrls } from '@k0sway/config';
import { execa } from 'execa';
import { CLI, givenPath } from './cli.js';

const RELEASE = 'v1.34.3+k0s.0';
const FILE = '.sandbox/k0sway.yaml';
const PROBE_MS = 5000;

async function chooseK0s(): Promise<string> {
  const named = process.env['K0SWAY_K0S'];
  if (named) return existsSync(givenPath(named)) ? givenPath(named) : named;

  const { checksums } = releaseUrls({ version: RELEASE, arch: 'amd64' });
  const request = fetch(checksums, { method: 'HEAD', signal: AbortSignal.timeout(PROBE_MS) });
  if ((await request.catch(() => undefined))?.ok) return RELEASE;
  console.log(`k0s ${RELEASE} cannot be downloaded from here.`);
  return 'stand-in';
}

async function k0sway(...words: string[]): Promise<boolean> {
  console.log(`\n$ k0sway ${words.join(' ')}`);
  const { exitCode = 1 } = await execa(process.execPath, [CLI, ...words], {
    stdio: 'inherit',
    reject: false,
  });
  process.exitCode = exitCode;
  return exitCode === 0;
}

const k0s = await chooseK0s();
const kind = /^stand-in(@|$)/.test(k0s)
  ? 'This cluster uses the stand-in, NOT real k0s, and runs no containers. For real k0s, set K0SWAY_K0S to a binary or a version.'
  : `This cluster uses real k0s: ${k0s}`;
console.log(kind);

if (await k0sway('sandbox', 'up', '--k0s', k0s)) {
  if (await k0sway('apply', '-c', FILE, '--yes')) await k0sway('status', '-c', FILE);
  console.log(`\n${kind}`);
  console.log(`Try:       npx k0sway drift -c ${FILE}`);
  console.log('Remove it: npx k0sway sandbox down');
}
