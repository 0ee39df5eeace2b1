import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Build } from '../stand-in/build.js';

/** As in launcher.c. */
const TRAILER_BYTES = 96;

/** Makes stand-in executables: the launcher from the hosts' image, with the bundled stand-in appended. */
export class StandInBinaries {
  #parts: Promise<[launcher: Buffer, script: string]> | undefined;

  constructor(
    private readonly folder: string,
    private readonly readLauncher: () => Promise<Buffer>,
  ) {}

  /** Writes an executable for one version and set of faults, and returns its path. */
  async write(build: Build, paddingBytes: number): Promise<string> {
    const [launcher, script] = await this.#loadParts();
    const settings = JSON.stringify(build);
    const variant = createHash('sha256').update(`${settings}${paddingBytes}`).digest('hex').slice(0, 8);
    const path = join(this.folder, `k0s-stand-in-${build.version}-${variant}`);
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

  #loadParts(): Promise<[launcher: Buffer, script: string]> {
    this.#parts ??= Promise.all([this.readLauncher(), bundleStandIn()]).catch((error: unknown) => {
      // The host may be running by the next call.
      this.#parts = undefined;
      throw error;
    });
    return this.#parts;
  }
}

/** One script, which expects a `STAND_IN_BUILD` constant before it. */
async function bundleStandIn(): Promise<string> {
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
