import { expect, it } from 'vitest';
import { cases } from '../support/scenario.js';
import { type Json } from '../support/testbed.js';

cases(
  'other people’s files',
  { controllers: 1, workers: 0 },
  async () => {},
  (bed) => {
    const sh = (script: string) => bed.sh('controller-1', script);
    const withHost = <T>(fields: Json, work: () => Promise<T>) =>
      bed.withEdit((spec) => Object.assign(spec.hosts[0], fields), work);

    it('refuses a folder of the system as one of k0s’s', async () => {
      for (const fields of [
        { dataDir: '/var/lib' },
        { kubeletRootDir: '/home' },
        { installFlags: ['--data-dir=/srv/'] },
      ]) {
        expect(await withHost(fields, () => bed.run('validate'))).toMatchObject({
          exitCode: 2,
          error: { message: expect.stringContaining('a reset deletes all that is in it') },
        });
      }
    });

    it('shares no data directory, at the install or at the reset, and names what a reset deletes', () =>
      withHost({ dataDir: '/var/lib/data', kubeletRootDir: '/var/lib/data/pods' }, async () => {
        const refusal = {
          exitCode: 4,
          error: { message: expect.stringContaining('/var/lib/data holds postgres') },
        };
        await sh('mkdir -p /var/lib/data/postgres && echo rows >/var/lib/data/postgres/table');
        expect(await bed.run('apply', '--yes')).toMatchObject(refusal);

        await sh('mv /var/lib/data/postgres /opt');
        await bed.ok('apply');
        await sh('mv /opt/postgres /var/lib/data');
        expect(await bed.run('reset', '--yes')).toMatchObject(refusal);

        await sh('mv /var/lib/data/postgres /opt');
        const { all } = await bed.text('reset');
        for (const path of ['/var/lib/data', '/etc/k0s/k0s.yaml', '/usr/local/bin/k0s'])
          expect(all).toContain(`deletes ${path}\n`);
        await bed.ok('reset', '--yes');
      }));

    it('empties a data directory that is a symbolic link, and can install there again', () =>
      withHost({ dataDir: '/var/lib/linked' }, async () => {
        await sh('mkdir /var/lib/disk && ln -s disk /var/lib/linked');
        await bed.ok('apply');
        expect(await sh('ls /var/lib/disk/pki')).toContain('ca.key');

        await bed.ok('reset', '--yes');

        expect(await sh('ls -A /var/lib/disk')).toBe('');
        expect((await bed.ok('plan')).steps).not.toEqual([]);
      }));

    const describeFile = (path: string) => sh(`stat -c '%U %a' ${path} && cat ${path}`);
    const placeTheirs = (path: string) =>
      sh(`echo theirs >${path} && chown ops ${path} && chmod 640 ${path}`);

    it('takes a file away when its entry goes, or puts back the one that it replaced', async () => {
      await placeTheirs('/etc/replaced');
      const files = ['/etc/replaced', '/etc/created'].map((dst) => ({ dst, data: 'password=ours' }));
      await withHost({ files }, () => bed.ok('apply'));
      expect(await sh('cat /etc/replaced')).toBe('password=ours');

      expect((await bed.run('drift')).exitCode).toBe(3);
      await bed.ok('apply');

      expect(await describeFile('/etc/replaced')).toBe('ops 640\ntheirs');
      expect(await sh('ls /etc')).not.toContain('created');
      await bed.ok('drift');
    });

    it('puts back at the reset a file that it replaced, however often it has changed since', async () => {
      await placeTheirs('/etc/kept');
      for (const data of ['theirs\n', 'first', 'second'])
        await withHost(
          { files: [{ dst: '/etc/kept', data, perm: data === 'theirs\n' ? '0640' : '0600' }] },
          () => bed.ok('apply'),
        );

      await bed.ok('reset', '--yes');

      expect(await describeFile('/etc/kept')).toBe('ops 640\ntheirs');
      expect(await sh('ls /var/lib')).not.toContain('k0sway');
    });
  },
);
