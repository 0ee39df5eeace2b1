// Bundles the compiled CLI, since finding and reading hundreds of small modules dominates its start-up.
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Plugin } from '@oclif/core';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const outdir = join(root, 'dist/bundle');
const WORKSPACE_MODULE = /\/packages\/([^/]+)\/(dist\/.+\.js)$/;

/** Our packages find their scripts and images beside their modules, so those keep their own URLs. */
const keepModuleUrls = {
  name: 'keep-module-urls',
  setup(bundler) {
    bundler.onLoad({ filter: WORKSPACE_MODULE }, async ({ path }) => {
      const [, name, file] = WORKSPACE_MODULE.exec(path);
      const url = `new URL('${file}', import.meta.resolve('@k0sway/${name}/package.json')).href`;
      return { contents: (await readFile(path, 'utf8')).replaceAll('import.meta.url', url) };
    });
  },
};

/** zod's namespace pulls in dozens of translations, which every run would have to compile. */
const englishOnly = {
  name: 'english-only',
  setup(bundler) {
    bundler.onLoad({ filter: /\/zod\/v4\/locales\/index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    }));
  },
};

/** oclif asks on every run whether this is WSL, only to name it in `--version`. Finding out loads child_process. */
const notWsl = {
  name: 'not-wsl',
  setup(bundler) {
    bundler.onLoad({ filter: /\/wsl-utils\/index\.js$/ }, () => ({
      contents: 'export const isWsl = false;',
    }));
  },
};

await rm(outdir, { recursive: true, force: true });
await build({
  entryPoints: {
    main: join(root, 'dist/main.js'),
    commands: join(root, 'dist/commands/index.js'),
    'resolve-hook': join(root, 'dist/plugins/resolve-hook.js'),
  },
  outdir,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node26',
  // Names stay, for stack traces.
  minifySyntax: true,
  minifyWhitespace: true,
  // The controller's large client, native code, and what oclif loads only to run TypeScript plugins.
  external: ['@kubernetes/client-node', 'esbuild', 'cpu-features', '*.node', 'typescript', 'ts-node', 'tsx'],
  banner: {
    js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url), __dirname = import.meta.dirname;",
  },
  plugins: [keepModuleUrls, englishOnly, notWsl],
  // In a bundle, oclif's check of Node's version loads semver and then finds no package.json.
  define: { 'process.env.OCLIF_DISABLE_ENGINE_WARNING': '"true"' },
  logLevel: 'warning',
});

// With a manifest, oclif prints help without loading any command.
const cli = new Plugin({ root, ignoreManifest: true, errorOnManifestCreate: true });
await cli.load();
await writeFile(join(root, 'oclif.manifest.json'), JSON.stringify(cli.manifest));
