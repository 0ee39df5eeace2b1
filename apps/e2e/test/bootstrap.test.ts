import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, stat, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { createAuthority } from '@k0sway/bootstrap';
import { expect, it } from 'vitest';
import { parse, stringify } from 'yaml';

import { patiently, REAL, VERSIONS } from '../support/environment.js';
import { scenario } from '../support/scenario.js';
import { type Json, type Testbed } from '../support/testbed.js';

/** A folder of .deb files: Debian's cloud-init, and the Python that it needs. */
const CLOUD_INIT = process.env.K0SWAY_TEST_CLOUD_INIT;
const SENTINEL = '/run/cluster-api/bootstrap-success.complete';
const AWKWARD = '{{ ds.meta_data }} $HOME ${X} \'"\\\n\ttab\r\n  é\u2028\u0085\n\n';

// NoCloud alone, so that no metadata service is looked for, and no module that touches disks or the network.
const CLOUD_SETTINGS = {
  datasource_list: ['NoCloud'],
  network: { config: 'disabled' },
  system_info: { distro: 'debian' },
  cloud_init_modules: ['write-files'],
  cloud_config_modules: ['runcmd'],
  cloud_final_modules: ['scripts-user'],
};

const config = (kind: string, name: string, spec: Json) => ({
  apiVersion: 'bootstrap.cluster.x-k8s.io/v1beta1',
  kind,
  metadata: { name },
  spec,
});
const secret = (name: string, stringData: Json) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name },
  stringData,
});
const yamlOf = (documents: Json[]) =>
  documents.map((document) => `${JSON.stringify(document)}\n`).join('---\n');

/** Unpacks cloud-init without its services. */
async function addCloudInit(bed: Testbed, hosts: string[]) {
  const url = await bed.sandbox.serve(CLOUD_INIT!);
  const names = (await readdir(CLOUD_INIT!)).filter((name) => name.endsWith('.deb')).map(encodeURIComponent);
  const unpack =
    'dpkg-deb --fsys-tarfile /tmp/deb | tar -xC / --keep-directory-symlink --skip-old-files --exclude=./lib/systemd --exclude=./lib/udev --exclude=./etc/cloud';
  const script = `set -e; for name in ${names.join(' ')}; do curl -fsSo /tmp/deb ${url}/$name; ${unpack}; done; mkdir -p /etc/cloud; cat >/etc/cloud/cloud.cfg`;
  await Promise.all(hosts.map((host) => bed.sh(host, script, stringify(CLOUD_SETTINGS))));
}

async function validate(bed: Testbed, host: string, path: string) {
  const script = 'cat >/tmp/user-data && cloud-init schema --config-file /tmp/user-data';
  expect(await bed.sh(host, script, await readFile(join(bed.dir, path)))).toContain('Valid cloud-config');
}

/** Takes a host through cloud-init's stages. Returns what they print. */
async function boot(bed: Testbed, host: string, path: string) {
  await validate(bed, host, path);
  const seed = '/var/lib/cloud/seed/nocloud';
  await bed.sh(
    host,
    `rm -rf /var/lib/cloud /run/cloud-init; mkdir -p ${seed}; cp /tmp/user-data ${seed}; echo 'instance-id: ${host}' >${seed}/meta-data`,
  );
  const stages = ['init --local', 'init', 'modules --mode=config', 'modules --mode=final'];
  return (
    await bed.sandbox.exec(host, `exec 2>&1; ${stages.map((stage) => `cloud-init ${stage}`).join('; ')}`)
  ).stdout;
}

async function bootWell(bed: Testbed, host: string, path: string) {
  const output = await boot(bed, host, path);
  expect((await bed.sandbox.exec(host, `cat ${SENTINEL}`)).stdout, output).toBe('success\n');
}

/** Serves the k0s under test as a release, with its list of checksums. */
async function serveRelease(bed: Testbed) {
  const [binary, name] = [
    await bed.binary('new'),
    `k0s-${VERSIONS.new}-${process.arch.replace('x64', 'amd64')}`,
  ];
  const folder = join('releases', VERSIONS.new);
  await mkdir(join(bed.dir, folder), { recursive: true });
  await symlink(binary, join(bed.dir, folder, name));
  await bed.write(
    join(folder, 'sha256sums.txt'),
    `${createHash('sha256')
      .update(await readFile(binary))
      .digest('hex')} *${name}\n`,
  );
  return bed.sandbox.serve(join(bed.dir, 'releases'));
}

scenario(
  'machines that boot from user data',
  { controllers: 2, workers: 1 },
  (bed) => {
    let mirror: string;
    const render = (...words: string[]) =>
      bed.ok(
        'bootstrap',
        'render',
        '-c',
        'nodes.yaml',
        `--mirror=${mirror}`,
        `--k0s-version=${VERSIONS.new}`,
        ...words,
      );
    const token = async (role: string) =>
      `--join-token-file=${await bed.write('token', await bed.sh('controller-1', `k0s token create --role=${role}`))}`;

    it("founds a cluster on Cluster API's certificates", async () => {
      [mirror] = await Promise.all([serveRelease(bed), addCloudInit(bed, bed.names)]);
      const controller = { args: bed.host('controller-1').installFlags, k0s: bed.spec.k0s.config };
      const machine = (kind: string, name: string) => ({
        apiVersion: 'cluster.x-k8s.io/v1beta1',
        kind: 'Machine',
        metadata: { name: `machine-${name}` },
        spec: { clusterName: 'demo', bootstrap: { configRef: { kind, name } } },
      });
      const configs = [
        config('K0sControllerConfig', 'first', controller),
        config('K0sControllerConfig', 'second', controller),
        config('K0sControllerConfig', 'tunneled', {
          tunneling: { enabled: true, serverAddress: '127.0.0.1' },
        }),
        config('K0sWorkerConfig', 'worker', {
          args: ['--labels=tier=web', '--kubelet-extra-args="--max-pods=42 --v=1"'],
          files: [{ path: '/etc/awkward', contentFrom: { secretRef: { name: 'extra', key: 'file' } } }],
          preStartCommands: ['echo before >>/root/order'],
          postStartCommands: ['echo after >>/root/order'],
          customUserDataRef: { secretRef: { name: 'extra', key: 'custom' } },
        }),
      ];
      const custom =
        '#cloud-config\nruncmd: [echo custom >>/root/order]\nwrite_files: [{path: /root/order, content: "file\\n"}]';
      const authorities = await Promise.all(
        (['ca', 'sa', 'proxy', 'etcd'] as const).map(async (purpose) => {
          const { certificate, key } = await createAuthority(purpose);
          return secret(`demo-${purpose}`, { 'tls.crt': certificate, 'tls.key': key.reveal() });
        }),
      );
      const machines = configs.map(({ kind, metadata }) => machine(kind, metadata.name));
      await bed.write(
        'nodes.yaml',
        yamlOf([...configs, ...machines, ...authorities, secret('extra', { file: AWKWARD, custom })]),
      );

      await render('--name=tunneled');
      await validate(bed, 'controller-1', 'tunneled.user-data');
      await render('--name=first');
      expect((await stat(join(bed.dir, 'first.user-data'))).mode & 0o777).toBe(0o600);
      await bootWell(bed, 'controller-1', 'first.user-data');
      expect(await bed.sh('controller-1', 'cat /var/lib/k0s/pki/ca.crt')).toBe(
        authorities[0]!.stringData['tls.crt'].trim(),
      );
      expect(await bed.sh('controller-1', 'find /var/lib/k0s/pki -name "*.key" -perm /o=r')).toBe('');
    });

    it('stops at a download with the wrong digest', async () => {
      await render('--name=worker', await token('worker'), `--sha256=${'0'.repeat(64)}`);
      expect(await boot(bed, 'worker-1', 'worker.user-data')).toContain('k0s bootstrap failed at: download');
      expect(
        await bed.sh('worker-1', `ls /usr/local/bin/k0s* ${SENTINEL} 2>/dev/null; cat /root/order`),
      ).toBe('file\nbefore');
    });

    it('joins a worker and a second controller', async () => {
      await render('--name=worker', await token('worker'));
      await render('--name=second', await token('controller'));
      await Promise.all([
        bootWell(bed, 'worker-1', 'worker.user-data'),
        bootWell(bed, 'controller-2', 'second.user-data'),
      ]);

      expect(await bed.members()).toEqual(['machine-first', 'machine-second']);
      await expect
        .poll(() => bed.get('/api/v1/nodes/machine-worker'), patiently)
        .toMatchObject({
          metadata: { labels: { tier: 'web', 'k0smotron.io/machine-name': 'machine-worker' } },
          status: {
            capacity: { pods: '42' },
            conditions: expect.arrayContaining([expect.objectContaining({ type: 'Ready', status: 'True' })]),
          },
        });
      expect(await bed.sh('worker-1', 'cat /root/order')).toBe('file\nbefore\nafter\ncustom');
      expect((await bed.sandbox.exec('worker-1', 'cat /etc/awkward')).stdout).toBe(AWKWARD);
    });
  },
  REAL && CLOUD_INIT !== undefined,
);

scenario('hosts that name a bootstrap config', { controllers: 1, workers: 2 }, (bed) => {
  const spec = {
    args: ['--labels=tier=web'],
    files: [{ path: '/etc/key', contentFrom: { secretRef: { name: 'source', key: 'k' } } }],
    preStartCommands: ['id -un >>/root/order'],
    postStartCommands: ['echo after >>/root/order'],
  };

  it('are installed from it', async () => {
    bed.list('controller-1', 'worker-1');
    await bed.write(
      'controller.yaml',
      yamlOf([config('K0sControllerConfig', 'c', { k0s: { spec: { api: { sans: ['api.test'] } } } })]),
    );
    bed.host('controller-1').bootstrap = { kind: 'K0sControllerConfig', name: 'c', file: 'controller.yaml' };
    bed.host('worker-1').bootstrap = { kind: 'K0sWorkerConfig', name: 'w' };
    bed.host('worker-1').ssh.user = 'ops';
    bed.documents = [config('K0sWorkerConfig', 'w', spec), secret('source', { k: 'hush-hush' })];

    expect(await bed.ok('apply')).toMatchObject({ changed: true });

    expect((await bed.get('/api/v1/nodes/worker-1')).metadata.labels.tier).toBe('web');
    expect(await bed.sh('worker-1', 'stat -c %a /etc/key; cat /etc/key')).toBe('600\nhush-hush');
    expect(parse(await bed.sh('controller-1', 'cat /etc/k0s/k0s.yaml')).spec.api.sans).toContain('api.test');
    expect(await bed.get('/api/v1/namespaces/default/secrets/source')).toBeUndefined();
  });

  it('are left alone by a second apply', async () => {
    expect(await bed.ok('apply')).toMatchObject({ changed: false });
    expect(await bed.sh('worker-1', 'cat /root/order')).toBe('root\nafter');
  });

  it.runIf(CLOUD_INIT)('are joined by a machine with user data alone', async () => {
    const [mirror] = await Promise.all([serveRelease(bed), addCloudInit(bed, ['worker-2'])]);
    await bed.write('pool.yaml', yamlOf([config('K0sWorkerConfigTemplate', 'pool', {})]));
    const flags = [
      '--cluster=k0sway.yaml',
      '--token-expiry=10m',
      '--count=2',
      '--out=pool',
      `--mirror=${mirror}`,
    ];
    expect(await bed.ok('bootstrap', 'render', '-c', 'pool.yaml', ...flags)).toMatchObject({
      tokens: [{ role: 'worker' }],
    });
    await bootWell(bed, 'worker-2', 'pool/pool-1.user-data');
    await expect.poll(() => bed.nodes(), patiently).toEqual(['worker-1', 'worker-2']);
  });
});
