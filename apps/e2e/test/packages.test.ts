import { mkdtemp, readdir, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { removeSandbox } from '@k0sway/testing';
import { execa } from 'execa';
import ts from 'typescript';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { noContainers } from '../support/environment.js';
import { tarballs } from '../support/packed.js';

/** A folder that tools/packaging/install.sh has filled. */
const INSTALLS = process.env.K0SWAY_TEST_INSTALLS ?? '';
const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

const scratch = await mkdtemp(join(tmpdir(), 'k0sway-packages-'));
afterAll(() => rm(scratch, { recursive: true }));

async function filesUnder(folder: string) {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
}

async function unpack(tarball: string) {
  const folder = await mkdtemp(join(scratch, 'package-'));
  await execa`tar -xzf ${tarball} -C ${folder} --strip-components=1`;
  const manifest = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
  const files = (await filesUnder(folder)).map((path) => relative(folder, path));
  return { name: manifest.name as string, folder, manifest, files };
}

async function importsOf(paths: string[]) {
  const texts = await Promise.all(paths.map((path) => readFile(path, 'utf8')));
  return texts.flatMap((text) => ts.preProcessFile(text).importedFiles.map(({ fileName }) => fileName));
}

function packagesOf(specifiers: string[]) {
  const named = specifiers.filter((specifier) => !specifier.startsWith('.') && !isBuiltin(specifier));
  return [...new Set(named.map((specifier) => /^(@[^/]+\/)?[^/]+/.exec(specifier)![0]))].sort();
}

const packages = await Promise.all((await tarballs()).map(unpack));
const libraries = packages.filter(({ name }) => name !== 'k0sway');
const libraryNames = libraries.map(({ name }) => name);
const entryPoints = libraries.flatMap(({ name, manifest }) =>
  Object.keys(manifest.exports)
    .filter((path) => path !== './package.json')
    .map((path) => join(name, path)),
);

describe('the tarballs', () => {
  it('are of one version, and ask for it of each other', async () => {
    const folders = await readdir(join(ROOT, 'packages'));
    expect(libraryNames.toSorted()).toEqual(folders.map((folder) => `@k0sway/${folder}`).sort());
    const versions = packages.flatMap(({ manifest }) => [
      manifest.version,
      ...libraryNames.flatMap((name) => manifest.dependencies[name] ?? []),
    ]);
    expect(new Set(versions).size).toBe(1);
  });

  it.each(packages)('$name has the licence and a README, and no tests or leftovers', ({ files }) => {
    expect(files).toEqual(expect.arrayContaining(['LICENSE', 'README.md']));
    expect(files.filter((file) => /^test\/|\.test\.|tsconfig/.test(file))).toEqual([]);
    expect(files.filter((file) => basename(file).startsWith('.'))).toEqual([]);
  });

  it.each(libraries)('$name has its assets, and the source of each module', async ({ name, files }) => {
    const folder = join(ROOT, 'packages', basename(name));
    const tracked = await execa({ cwd: folder, lines: true })`git ls-files`;
    const assets = tracked.stdout.filter((file) => /^(?!src\/|test\/).+\/[^./][^/]*$/.test(file));
    const sources = files
      .filter((file) => file.startsWith('dist/'))
      .map((file) => file.replace(/^dist(.+?)\.(js|js\.map|d\.ts)$/, 'src$1.ts'));
    expect([...assets, ...sources].filter((file) => !files.includes(file))).toEqual([]);
  });

  it.each(libraries)('$name declares just what it imports', async ({ folder, files, manifest }) => {
    const built = files.filter((file) => /^dist\/.+\.(js|d\.ts)$/.test(file));
    const imported = packagesOf(await importsOf(built.map((file) => join(folder, file))));
    expect(Object.keys(manifest.dependencies).filter((name) => !name.startsWith('@types/'))).toEqual(
      imported,
    );
  });

  it('k0sway declares what it imports, what its bundle leaves out, and every library for plugins', async () => {
    const { manifest } = packages.find(({ name }) => name === 'k0sway')!;
    const imports = await importsOf(await filesUnder(join(ROOT, 'apps/cli/src')));
    const unbundled = ['@kubernetes/client-node', 'esbuild', ...(manifest.oclif.plugins ?? [])];
    expect(Object.keys(manifest.dependencies)).toEqual(
      packagesOf([...imports, ...unbundled, ...libraryNames]),
    );
  });
});

describe.runIf(INSTALLS)('the installs', () => {
  /** Runs a module that loads every library from where it lies, and gives the URLs that it found. */
  async function loadLibrariesFrom(folder: string) {
    const probe = join(folder, 'probe.js');
    const script = `for (const name of process.argv.slice(2)) { await import(name); console.log(import.meta.resolve(name)); }`;
    await writeFile(probe, script);
    onTestFinished(() => rm(probe));
    return (await execa(process.execPath, [probe, ...entryPoints], { lines: true })).stdout;
  }

  it('asked the registry for none of our packages', async () => {
    const logs = await filesUnder(join(INSTALLS, 'logs'));
    const text = (await Promise.all(logs.map((log) => readFile(log, 'utf8')))).join('');
    const requests = text.match(/(?<=^\d+ http .*)https?:\/\/\S+/gm) ?? [];
    expect(requests).toContainEqual(expect.stringContaining('/zod'));
    expect(requests.filter((url) => url.includes('k0sway'))).toEqual([]);
  });

  it('give a project libraries that load, and that compile strictly', async () => {
    const cwd = join(INSTALLS, 'libraries');
    expect(await loadLibrariesFrom(cwd)).toHaveLength(entryPoints.length);

    await writeFile(join(cwd, 'all.ts'), entryPoints.map((name) => `import '${name}';\n`).join(''));
    const flags = ['--strict', '--noEmit', '--module', 'nodenext', '--target', 'es2023', '--types', 'node'];
    const { stdout } = await execa({
      cwd,
      reject: false,
    })`${join(ROOT, 'node_modules/.bin/tsc')} ${flags} all.ts`;
    expect(stdout).toBe('');
  });

  describe.each([
    { kind: 'git-project', bin: 'node_modules/.bin' },
    { kind: 'git-global', bin: 'bin' },
    { kind: 'tarballs-global', bin: 'bin' },
  ])('$kind', ({ kind, bin }) => {
    const prefix = join(INSTALLS, kind);

    it('has every library within reach of the bundle', async () => {
      const bundle = join(await realpath(join(prefix, bin, 'k0sway')), '../../dist/bundle');
      const urls = await loadLibrariesFrom(bundle);
      expect(urls).toEqual(entryPoints.map(() => expect.stringContaining(prefix)));
    });

    it.skipIf(noContainers)('builds a cluster', async () => {
      const cwd = await mkdtemp(join(scratch, 'job-'));
      const env = { PATH: process.env.PATH, HOME: join(cwd, 'home') };
      const run = execa({ cwd, env, extendEnv: false, stdin: 'ignore' });
      const k0sway = async (...words: string[]) =>
        JSON.parse((await run`${join(prefix, bin, 'k0sway')} ${words} --json`).stdout);
      onTestFinished(async () => void (await removeSandbox(join(cwd, 'hosts'))));

      await k0sway('sandbox', 'up', '--dir=hosts', '--k0s=stand-in', '--controllers=1', '--workers=1');
      expect(await k0sway('apply', '-c', 'hosts/k0sway.yaml')).toMatchObject({ changed: true, ready: true });
      const { hosts } = await k0sway('status', '-c', 'hosts/k0sway.yaml');
      expect(hosts).toMatchObject([{ service: 'running' }, { service: 'running' }]);
      await k0sway('sandbox', 'down', '--dir=hosts');
    });
  });
});
