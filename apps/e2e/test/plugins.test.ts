import { cp, readdir, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { tarballs } from '../support/packed.js';
import { scenario } from '../support/scenario.js';
import { type Json } from '../support/testbed.js';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const SECRET = 'a-secret-from-the-folder';

async function examplesIn(page: string) {
  const text = await readFile(join(ROOT, 'docs', page), 'utf8');
  return [...text.matchAll(/^```ts\n([^]*?)^```$/gm)].map(([, code]) => code!);
}

scenario('plugins and the library, from outside the workspace', { controllers: 1, workers: 0 }, (bed) => {
  const project = () => join(bed.dir, 'project');
  const npm = (...words: string[]) => execa('npm', words, { cwd: project() });
  const plugin = async (name: string, extension: string) => {
    const manifest = { name, version: '1.0.0', type: 'module', k0sway: { extension: 'index.js' } };
    await bed.write(`${name}/package.json`, JSON.stringify(manifest));
    await bed.write(`${name}/index.js`, extension);
    return join(bed.dir, name);
  };

  it('builds and tests the example against the tarballs', async () => {
    await cp(join(ROOT, 'examples/no-friday-restarts'), project(), { recursive: true });
    await npm(
      'install',
      '--save-dev',
      '--@k0sway:registry=none',
      '--prefer-offline',
      '--no-audit',
      '--no-fund',
      ...(await tarballs()),
    );
    await npm('run', 'build');
    expect((await npm('test')).stdout).toMatch(/pass 1\b/);
    await npm('pack');
  });

  it('runs the examples of the library’s page', async () => {
    const [first, , cancelling, own] = await examplesIn('library.md');
    const run = async (code: string) => {
      const script = await bed.write('project/example.mts', code);
      const tsx = import.meta.resolve('tsx');
      const { all } = await execa(process.execPath, ['--import', tsx, script], {
        cwd: bed.dir,
        env: bed.environment,
        all: true,
      });
      return all;
    };
    await bed.save();
    expect(await run(first!)).toContain('changed: true, ready: true');
    expect(await run(cancelling!)).toBe('');
    expect(await run(own!)).toContain("stored: [ 'kubeconfig' ]");
  });

  it('installs the example, which adds a command and vetoes a restart on a Friday', async () => {
    const setDay = async (day: number) => {
      bed.env.NODE_OPTIONS = `--require ${await bed.write('day.cjs', `Date.prototype.getDay = () => ${day};`)}`;
    };
    await bed.ok('plugins', 'install', join(project(), 'k0sway-no-friday-restarts-1.0.0.tgz'));
    bed.name = 'prod';
    await bed.ok('apply', '--renamed-from', 'test');
    await setDay(5);
    const before = await bed.pids();

    expect((await bed.ok('frozen')).frozen).toBe(true);
    expect(await bed.run('restart', '--yes')).toMatchObject({ exitCode: 4, error: { code: 'vetoed' } });
    const planned = await bed.withEdit(
      (spec) => (spec.hosts[0].environment = { NEW: 'value' }),
      () => bed.text('plan'),
    );
    expect(planned).toMatchObject({
      exitCode: 4,
      stdout: expect.stringMatching(/Restart k0s[^]*Refused: .* Friday/),
    });
    expect(await bed.pids()).toEqual(before);

    await setDay(1);
    expect((await bed.ok('restart', '--yes')).changed).toBe(true);
    await bed.ok('plugins', 'uninstall', 'k0sway-no-friday-restarts');
    expect((await bed.run('frozen')).exitCode).toBe(2);
    expect(await readdir(join(bed.environment.HOME, '.local/share/k0sway/plugins'))).toEqual([]);
  });

  it('links the examples of the plugins’ page: a vault, checks and a command', async () => {
    const [extension, command] = await examplesIn('plugins.md');
    await bed.write('project/src/extension.ts', extension!);
    await bed.write('project/src/commands/versions.ts', command!);
    await npm('run', 'build');
    await bed.ok('plugins', 'link', project());
    await bed.write('secrets/word', SECRET);
    bed.spec.vault = { type: 'plugin', name: 'folder', settings: { path: 'secrets' } };
    bed.host('controller-1').sudoPassword = { vault: 'word' };
    await bed.sh(
      'controller-1',
      `printf '#!/bin/sh\n[ "$1" = +%%Z ] && echo CET || /bin/date "$@"' >/usr/local/sbin/date; chmod +x /usr/local/sbin/date`,
    );

    expect((await bed.ok('versions')).rows).toEqual([['controller-1', bed.spec.k0s.version]]);
    await bed.ok('kubeconfig', '--store-in-vault', 'admin');
    expect(await readFile(join(bed.dir, 'secrets/admin'), 'utf8')).toContain('client-key-data');
    expect(await bed.run('drift')).toMatchObject({
      exitCode: 3,
      differences: [{ subject: 'extension', host: 'controller-1', key: 'time zone', actual: 'CET' }],
    });
  });

  it('redacts all that a plugin says, and lets its preflight check refuse an apply', async () => {
    const chatty = `export default { preflight({ cluster, notice }) {
      const secret = cluster.secrets[0].reveal();
      console.log('printed', secret);
      notice('noticed ' + secret);
      return [{ message: 'found ' + secret }];
    } };`;
    await bed.ok('plugins', 'install', await plugin('chatty', chatty));
    bed.host('controller-1').environment = { NEW: 'value' };

    const [checked, applied] = [await bed.run('preflight'), await bed.run('apply')];

    expect(checked.problems.map(({ message }: Json) => message)).toContain('chatty: found [redacted].');
    expect(checked.stderr).toMatch(/printed \[redacted\][^]*chatty: noticed \[redacted\]/);
    expect(applied).toMatchObject({ exitCode: 4, error: { code: 'extension-check' } });
    expect(JSON.stringify([checked, applied])).not.toContain(SECRET);
    await bed.ok('plugins', 'uninstall', 'chatty');
  });

  it('never takes a broken plugin for a pass', async () => {
    const before = await bed.pids();
    expect(
      (await bed.run('plugins', 'link', await plugin('misspelt', 'export default { reviewplan() {} };')))
        .exitCode,
    ).toBe(1);
    const folder = await plugin('broken', 'export default { reviewPlan() { throw new Error("oops"); } };');
    await bed.ok('plugins', 'link', folder);

    expect((await bed.run('restart')).error).toMatchObject({ code: 'extension-failed' });
    await plugin('broken', 'export default { reviewPlan: () => ["no"] };');
    expect((await bed.run('restart')).error.message).toContain('each with a `message`');
    await rm(join(folder, 'index.js'));
    expect((await bed.run('restart')).error).toMatchObject({ code: 'plugin-broken' });
    await rename(folder, `${folder}-moved`);
    expect((await bed.run('restart')).error).toMatchObject({ code: 'plugin-broken' });

    expect(await bed.pids()).toEqual(before);
    await bed.ok('plugins', 'uninstall', 'broken');
    await bed.ok('validate');
  });
});
