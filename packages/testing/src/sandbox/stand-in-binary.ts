import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Build } from '../stand-in/build.js';

/** As in launcher.c. */
const TRAILER_BYTES = 96;

/** Bundles the stand-in into one script, which expects a `STAND_IN_BUILD` constant before it. */
export async function bundleStandIn(): Promise<string> {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL('../stand-in/main.js', import.meta.url))],
    bundle: true,
    platform: 'node',
    target: 'node18',
    minify: true,
    write: false,
    logLevel: 'silent',
  });
  return outputFiles.map(({ text }) => text).join('');
}

/** Writes an executable for one version and set of faults, and returns its path. */
export async function writeStandIn(
  folder: string,
  { launcher, script }: { launcher: Buffer; script: string },
  build: Build,
  paddingBytes: number,
): Promise<string> {
  const settings = JSON.stringify(build);
  const variant = createHash('sha256').update(`${settings}${paddingBytes}`).digest('hex').slice(0, 8);
  const path = join(folder, `k0s-stand-in-${build.version}-${variant}`);
  const trailer = `${launcher.length + paddingBytes} ${build.version}`.padEnd(TRAILER_BYTES);
  // Renamed into place, since an upload of the same file may be under way.
  const draft = `${path}.${randomUUID()}`;
  await writeFile(
    draft,
    [launcher, randomBytes(paddingBytes), `const STAND_IN_BUILD=${settings};`, script, trailer],
    { mode: 0o755 },
  );
  await rename(draft, path);
  return path;
}
