import { readdir, readFile, rm } from 'node:fs/promises';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { CLI, VERSIONS, SLOW } from '../support/environment.js';
import { CONFIG_MAPS, configMap, digestOf, releaseFolder } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { type Json } from '../support/testbed.js';

scenario(
  'what k0sctl’s users do',
  { controllers: 1, workers: 1, age: 'old' },
  (bed) => {
    const stateOfHosts = () =>
      bed.everywhere(
        'find /etc /usr/local /var/lib/k0sway /root /home -newer /etc/sandbox/address -type f -printf "%p %T@\n" 2>/dev/null | sort',
      );
    let served: string;

    it('previews an install with --dry-run, which touches nothing', async () => {
      bed.apiVersion = 'k0sctl.k0sproject.io/v1beta1';
      await bed.everywhere('printf "ID=kali\nID_LIKE=debian\n" >/etc/os-release');
      const before = await stateOfHosts();
      expect((await bed.text('apply', '--dry-run')).stdout).toContain('Install k0s as a worker');
      expect(await stateOfHosts()).toEqual(before);
    });

    it('applies a folder of documents, with hooks, files, URL tokens, system ssh and a forced OS', async () => {
      await bed.write('releases/notes-amd64.txt', 'from a URL');
      served = await bed.sandbox.serve(await releaseFolder(bed, 'old'));
      await Promise.all(
        ['one.txt', 'tree/two.txt', 'tree/deep/three.conf'].map((name) => bed.write(`cluster/${name}`, name)),
      );
      const { ssh, ...worker } = bed.host('worker-1');
      const sshConfig = `Host far\n HostName 127.0.0.1\n Port ${ssh.port}\n User ops\n IdentityFile ${ssh.keyPath}\n UserKnownHostsFile ${ssh.options.UserKnownHostsFile}\n`;
      const note = (what: string) => [`echo ${what} $(id -un) >>~/hooks`];
      bed.spec.hosts[1] = {
        ...worker,
        openSSH: { address: 'far', configPath: await bed.write('ssh_config', sshConfig) },
        os: 'debian',
        k0sBinaryPath: undefined,
        k0sDownloadURL: `${served}/%v/k0s-%v-%p%x`,
        k0sInstallPath: '/opt/k0s/k0s',
        hooks: {
          connect: { after: note('connected') },
          apply: { before: note('before'), after: note('after') },
          install: { after: note('installed') },
        },
        files: [
          { src: 'one.txt', dst: '/srv/renamed', perm: '0600', user: 'ops', group: 'ops' },
          { src: 'tree', dstDir: '/srv/tree', dirPerm: '0750' },
          { src: 'tree/**/*.conf', dstDir: '/srv/glob' },
          { src: `${served}/notes-%p.txt`, dstDir: '/srv' },
          { data: 'inline', dst: '/srv/inline' },
        ],
      };
      bed.spec.k0s.mirror = served;
      const more = {
        apiVersion: 'k0s.k0sproject.io/v1beta1',
        kind: 'clusterconfig',
        spec: { api: { sans: ['merged.example.test'] } },
      };
      await bed.write('cluster/a.yaml', await readFile(await bed.save()));
      await bed.write(
        'cluster/b.yaml',
        `${stringify(more)}---\n${stringify({ ...configMap('extra'), metadata: { name: 'extra' } })}`,
      );

      const { exitCode, all } = await bed.spawn('apply', '-c', 'cluster', '--kubeconfig-out', 'admin.conf');

      expect(exitCode, all).toBe(0);
      expect(await bed.sh('worker-1', 'cat /home/ops/hooks')).toBe(
        'connected ops\nbefore ops\ninstalled ops\nafter ops',
      );
      expect(
        await bed.sh(
          'worker-1',
          'cd /srv; cat renamed tree/deep/three.conf glob/deep/three.conf notes-amd64.txt inline',
        ),
      ).toBe('one.txttree/deep/three.conftree/deep/three.conffrom a URLinline');
      expect(await bed.sh('worker-1', 'stat -c "%a %U" /srv/renamed /srv/tree /srv/inline /srv')).toBe(
        '600 ops\n750 root\n644 root\n755 root',
      );
      expect(await bed.sh('controller-1', 'cat /etc/k0s/k0s.yaml')).toContain('merged.example.test');
      expect(await bed.get(`${CONFIG_MAPS}/extra`)).toBeDefined();
      expect(await readFile(`${bed.dir}/admin.conf`, 'utf8')).toContain('client-key-data');
      expect((await bed.spawn('plan', '--check', '-c', 'cluster')).exitCode).toBe(0);
      delete bed.spec.hosts[1].files;
    });

    it('previews an upgrade, then carries it out from the cache with no server to be had', async () => {
      await releaseFolder(bed, 'new');
      await bed.write('empty/nothing', '');
      await execa('tar', ['-cf', 'releases/images.tar', 'empty'], { cwd: bed.dir });
      bed.spec.k0s.version = VERSIONS.new;
      bed.spec.k0s.imageBundles = [
        { url: `${served}/images.tar`, sha256: await digestOf(`${bed.dir}/releases/images.tar`) },
      ];
      Object.assign(bed.spec.hosts[0], { k0sBinaryPath: undefined, uploadBinary: true });
      await bed.ok('cache', 'pull');
      await rm(`${bed.dir}/releases`, { recursive: true });
      const before = await stateOfHosts();

      expect((await bed.text('apply', '--dry-run')).stdout).toContain(`to ${VERSIONS.new}`);
      expect(await stateOfHosts()).toEqual(before);
      const ids = (await bed.ok('apply', '--no-drain', '--yes')).steps.map(({ id }: Json) => id);

      expect(ids.indexOf('worker-1/place-files')).toBeLessThan(ids.indexOf('controller-1/change'));
      expect(Object.values(await bed.runningVersions())).toEqual([VERSIONS.new, VERSIONS.new]);
      expect(await bed.sh('worker-1', 'ls /var/lib/k0s/images')).toContain('k0sway-1.tar');
      expect((await bed.ok('apply')).changed).toBe(false);
    });

    it('backs up to the default name, resets with --force, and restores through apply', async () => {
      const { metadata } = await bed.create(CONFIG_MAPS, configMap('kept'));
      await bed.ok('backup');
      const archive = (await readdir(bed.dir)).find((name) => /^k0s_backup_\d+\.tar\.gz$/.test(name))!;
      expect((await bed.run('reset')).exitCode).toBe(4);
      await bed.ok('reset', '--force');
      expect(await bed.sh('worker-1', 'ls /opt/k0s')).toBe('');

      await bed.ok('apply', '--restore-from', archive);

      expect((await bed.get(`${CONFIG_MAPS}/kept`)).metadata.uid).toBe(metadata.uid);
    });

    it('pipes init into apply', async () => {
      await bed.ok('reset', '--force');
      const { port } = bed.sandbox.host('controller-1');
      const { stdout } = await bed.spawn('init', '--key-path', bed.sandbox.keyPath, `root@127.0.0.1:${port}`);
      const input = stdout.replace(/^( *)- (\w+:)/m, `$1- k0sBinaryPath: ${await bed.binary('new')}\n$1  $2`);

      const { all } = await execa(process.execPath, [CLI, 'apply', '--no-wait', '-c', '-'], {
        cwd: bed.dir,
        env: bed.environment,
        extendEnv: false,
        input,
        all: true,
      });

      expect(all).toContain('SHA256:');
      expect((await bed.runningVersions())['controller-1']).toBe(VERSIONS.new);
    });
  },
  SLOW,
);
