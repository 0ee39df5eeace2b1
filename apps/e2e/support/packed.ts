import { readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

let folder: Promise<string> | string | undefined = process.env.K0SWAY_TEST_TARBALLS;

async function pack() {
  await execa({ cwd: ROOT, preferLocal: true })`tsx tools/packaging/pack.ts`;
  return join(ROOT, 'dist');
}

/** The tarballs of the CLI and every library: those in K0SWAY_TEST_TARBALLS, or else the last build, packed now. */
export async function tarballs(): Promise<string[]> {
  const packed = await (folder ??= pack());
  const names = await readdir(packed);
  return names.filter((name) => name.endsWith('.tgz')).map((name) => resolve(packed, name));
}
