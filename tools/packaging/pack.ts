// `npm run pack [-- FOLDER]`: a tarball of each built package, by default in dist/.
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join, relative } from 'node:path';
import { execa } from 'execa';
import { givenPath } from '../cli.js';
import { CLI_FOLDER, LIBRARY_FOLDERS, ROOT } from './workspace.js';

const COMPILED = /^dist\/(?!bundle\/)(.+?)\.(?:js|js\.map|d\.ts)$/;
const TARBALL = /^k0sway-.+\.tgz$/;

/** tsc leaves the output of a deleted source behind. */
function isStale(folder: string, path: string): boolean {
  const module = COMPILED.exec(relative(folder, path))?.[1];
  return module !== undefined && !existsSync(join(folder, 'src', `${module}.ts`));
}

/** Packing a copy lets every package take the repository's one licence. Its `files` choose the rest. */
async function copyForPacking(folder: string, copy: string): Promise<string> {
  const filter = (path: string): boolean =>
    !/^(\.|node_modules$)/.test(basename(path)) && !isStale(folder, path);
  await cp(folder, copy, { recursive: true, filter });
  await cp(join(ROOT, 'LICENSE'), join(copy, 'LICENSE'));
  return copy;
}

const destination = process.argv[2] ? givenPath(process.argv[2]) : join(ROOT, 'dist');
await mkdir(destination, { recursive: true });
for (const name of await readdir(destination)) if (TARBALL.test(name)) await rm(join(destination, name));

const stage = await mkdtemp(join(tmpdir(), 'k0sway-pack-'));
try {
  const copies = await Promise.all(
    [...LIBRARY_FOLDERS, CLI_FOLDER].map((folder) => copyForPacking(folder, join(stage, basename(folder)))),
  );
  await execa({ cwd: destination, stdio: 'inherit' })`npm pack --loglevel=warn ${copies}`;
} finally {
  await rm(stage, { recursive: true });
}
