import { execa } from 'execa';
import { expect, it } from 'vitest';
import { CRICTL, KUBE_PROXY, patiently, REAL, VERSIONS } from '../support/environment.js';
import { digestOf, pod } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { type Json, outcomes, type Testbed } from '../support/testbed.js';

const DAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

/** Issues a client certificate from the cluster's CA, and puts it at `stem`.crt and .key on a host. */
async function issue(bed: Testbed, subject: string, host: string, stem: string) {
  const pki = '/var/lib/k0s/pki';
  const request = `openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout - -subj ${subject} -CA ${pki}/ca.crt -CAkey ${pki}/ca.key`;
  const pair = await bed.sh(
    'controller-1',
    `${request} -addext basicConstraints=CA:FALSE -addext extendedKeyUsage=clientAuth 2>/dev/null`,
  );
  await bed.sh(host, `cat >${stem}.key && openssl x509 -in ${stem}.key -out ${stem}.crt`, `${pair}\n`);
}

scenario('pools', { controllers: 1, workers: 2, age: 'old' }, (bed) => {
  const node = (name = 'worker-1') => bed.get(`/api/v1/nodes/${name}`);
  const pool: Json = {};

  it('prepares the kernel, and sets labels that a kubelet may not', async () => {
    Object.assign(pool, {
      labels: { tier: 'web', 'node-role.kubernetes.io/web': '' },
      annotations: { owner: 'the web team' },
      taints: [{ key: 'dedicated', value: 'web', effect: 'NoSchedule' }],
      node: { sysctls: { 'net.ipv4.tcp_keepalive_time': 123 }, discoveryTag: 'edge' },
    });
    bed.spec.pools = { web: pool };
    bed.host('worker-1').pool = 'web';
    for (const name of ['worker-1', 'worker-2']) bed.host(name).labels = { site: 'north' };

    await bed.ok('apply');

    expect(await node()).toMatchObject({
      metadata: {
        labels: { ...pool.labels, 'k0sway.io/discovery-tag': 'edge' },
        annotations: pool.annotations,
      },
      spec: { taints: expect.arrayContaining(pool.taints) },
    });
    expect(
      await bed.sh('worker-1', 'cat /proc/sys/net/ipv4/tcp_keepalive_time /etc/modules-load.d/k0sway.conf'),
    ).toBe('123\noverlay\nbr_netfilter');
    expect((await bed.ok('status', '--tag', 'edge')).hosts.map(({ name }: Json) => name)).toEqual([
      'worker-1',
    ]);
  });

  it('changes them on the live node with no restart, and removes only its own', async () => {
    const before = await bed.pids();
    await bed.patch('node worker-1', { metadata: { labels: { theirs: 'kept' } } });
    await bed.sh('worker-1', 'echo 7 >/proc/sys/net/ipv4/tcp_keepalive_time');
    expect((await bed.run('drift')).differences).toMatchObject([
      { subject: 'sysctl', expected: '123', actual: '7', moved: 'host' },
    ]);
    Object.assign(pool, { labels: { tier: 'api' }, taints: [] });

    await bed.ok('apply');

    const { metadata, spec } = await node();
    expect(metadata.labels).toMatchObject({ tier: 'api', theirs: 'kept' });
    expect([
      metadata.labels['node-role.kubernetes.io/web'],
      spec.taints?.find(({ key }: Json) => key === 'dedicated'),
    ]).toEqual([undefined, undefined]);
    expect(await bed.pids()).toEqual(before);
    await bed.ok('drift');
  });

  it('gives several nodes the same new label in one call', async () => {
    const { stderr } = await bed.withEdit(
      (spec) =>
        spec.hosts
          .slice(1)
          .forEach((host: Json) => Object.assign(host, { pool: 'web', labels: { site: 'south' } })),
      async () => {
        await bed.ok('apply');
        bed.spec.pools.web.labels.tier = 'batch';
        return bed.ok('apply', '--debug');
      },
    );
    expect(stderr.match(/ kubectl: exit/g)).toHaveLength(1);
    expect([(await node()).metadata.labels.tier, (await node('worker-2')).metadata.labels.tier]).toEqual([
      'batch',
      'batch',
    ]);
  });

  it('keeps a version of its own, and defers an upgrade until its window', async () => {
    bed.use(VERSIONS.new, await bed.binary('new'));
    Object.assign(pool, { version: VERSIONS.old });
    bed.host('worker-1').k0sBinaryPath = await bed.binary('old');
    expect(outcomes(await bed.ok('apply'))).toEqual({
      'controller-1': 'upgraded',
      'worker-1': 'untouched',
      'worker-2': 'upgraded',
    });

    bed.use(VERSIONS.new, await bed.binary('new'));
    Object.assign(pool, {
      version: undefined,
      maintenanceWindow: {
        day: DAYS[(new Date().getUTCDay() + 3) % 7],
        start: '02:00',
        timeZone: 'Europe/Berlin',
      },
    });
    expect(await bed.ok('apply')).toMatchObject({
      changed: false,
      deferred: expect.arrayContaining([expect.objectContaining({ id: 'worker-1/change' })]),
    });
    expect(outcomes(await bed.ok('apply', '--ignore-window'))['worker-1']).toBe('upgraded');
    delete pool.maintenanceWindow;
  });

  it('rebuilds a worker only with allowReplace', async () => {
    bed.host('worker-1').dataDir = '/var/lib/elsewhere';
    expect(await bed.run('apply')).toMatchObject({ exitCode: 4, error: { code: 'needs-replace' } });
    pool.allowReplace = true;
    expect((await bed.ok('apply')).ready).toBe(true);
    expect(
      await bed.sh('worker-1', 'ls /var/lib/elsewhere/kubelet.conf /var/lib/k0s 2>/dev/null; true'),
    ).toBe('/var/lib/elsewhere/kubelet.conf');
  });

  it('undoes it all for `ensure: absent`', async () => {
    pool.node.ensure = 'absent';
    await bed.ok('apply');
    expect(await bed.nodes()).toEqual(['worker-2']);
    expect(
      await bed.sh(
        'worker-1',
        'cat /proc/sys/net/ipv4/tcp_keepalive_time; ls /etc/*.d/*k0sway* /var/lib/k0sway 2>/dev/null; true',
      ),
    ).toBe('7200');
  });

  it('brings only a verified crictl to a host whose kubelet is not ours', async () => {
    await bed.write('tools/crictl', '#!/bin/sh\n', 0o755);
    await execa('tar', ['-czf', 'crictl.tgz', 'crictl'], { cwd: `${bed.dir}/tools` });
    const crictl = { path: 'tools/crictl.tgz', sha256: 'c'.repeat(64) };
    Object.assign(bed.host('worker-1'), {
      pool: undefined,
      dataDir: undefined,
      node: { manageKubelet: false, crictl },
    });
    expect((await bed.run('apply')).error.code).toBe('digest-mismatch');
    crictl.sha256 = await digestOf(`${bed.dir}/tools/crictl.tgz`);

    await bed.ok('apply');

    expect(await bed.sh('worker-1', 'ls /usr/local/bin; cat /etc/crictl.yaml')).toMatch(
      /^crictl\n[^]*unix:\/\/\/run\/k0s\/containerd.sock/,
    );
    await bed.ok('drift');
    await bed.ok('reset', '--host', 'worker-1', '--yes');
    expect(await bed.sh('worker-1', 'ls /usr/local/bin /var/lib/k0sway 2>/dev/null | grep -v :; true')).toBe(
      '',
    );
  });
});

scenario(
  'workers of a control plane that is managed elsewhere',
  { controllers: 1, workers: 3, bare: true },
  (bed) => {
    const WORKERS = ['worker-1', 'worker-2', 'worker-3'];

    it('join by bootstrap token, bearer token and client certificate', async () => {
      bed.list('controller-1');
      bed.host('controller-1').files = [
        {
          dst: '/etc/k0s/tokens.csv',
          data: 'a-bearer-token,joiner,1,system:bootstrappers\na-proxy-token,system:kube-proxy,2\n',
        },
      ];
      bed.spec.k0s.config.spec.api = { extraArgs: { 'token-auth-file': '/etc/k0s/tokens.csv' } };
      await bed.ok('apply');
      const secret = {
        'token-id': 'abcdef',
        'token-secret': '0123456789abcdef',
        'usage-bootstrap-authentication': 'true',
      };
      await bed.create('/api/v1/namespaces/kube-system/secrets', {
        apiVersion: 'v1',
        kind: 'Secret',
        type: 'bootstrap.kubernetes.io/token',
        metadata: { name: 'bootstrap-token-abcdef' },
        stringData: secret,
      });
      await issue(bed, '/O=system:nodes/CN=system:node:worker-3', 'worker-3', '/etc/node');
      await issue(bed, '/CN=system:kube-proxy', 'worker-3', '/etc/proxy');
      await bed.everywhere(
        'mkdir /etc/systemd/system/k0sworker.service.d; printf "[Service]\nExecStartPre=/bin/sh -c \'rm -f /etc/cni/net.d/10-sandbox.conflist\'\n" >/etc/systemd/system/k0sworker.service.d/z.conf',
        WORKERS,
      );
      await bed.write(
        'cni.tgz',
        Buffer.from(await bed.sh('worker-1', 'tar -C /usr/lib/sandbox/cni -cz . | base64'), 'base64'),
      );
      await bed.everywhere(
        'rm -r /usr/lib/sandbox/cni; mkdir /usr/lib/sandbox/cni; touch /usr/lib/sandbox/cni/none',
        WORKERS,
      );
      await execa('tar', ['-czf', `${bed.dir}/crictl.tgz`, '--transform=s|.*|crictl|', CRICTL!]);

      bed.list(...WORKERS);
      bed.spec.k0s = { version: VERSIONS.new };
      const binary = { path: KUBE_PROXY };
      bed.spec.node = {
        controlPlaneUrl: `https://${bed.sandbox.host('controller-1').address}:6443`,
        certPath: '/etc/cluster',
        simpleCni: { plugins: { path: 'cni.tgz' } },
        crictl: { path: 'crictl.tgz' },
      };
      bed.host('worker-1').node = { token: 'abcdef.0123456789abcdef' };
      bed.host('worker-2').node = {
        auth: 'token',
        token: 'a-bearer-token',
        proxy: { auth: 'token', token: 'a-proxy-token', binary },
      };
      bed.host('worker-3').node = {
        auth: 'cert',
        cert: '/etc/node.crt',
        key: '/etc/node.key',
        proxy: { auth: 'cert', cert: '/etc/proxy.crt', key: '/etc/proxy.key', binary },
      };
      expect(await bed.run('apply')).toMatchObject({ exitCode: 4, error: { code: 'no-ca' } });
      const ca = await bed.sh('controller-1', 'cat /var/lib/k0s/pki/ca.crt');
      for (const name of WORKERS) await bed.sh(name, 'mkdir /etc/cluster && cat >/etc/cluster/ca.pem', ca);

      expect((await bed.ok('apply')).ready).toBe(true);

      expect(await bed.nodes()).toEqual(WORKERS);
      await bed.ok('drift');
    });

    it.each([
      ['worker-2', '10.244.1.'],
      ['worker-3', '10.244.2.'],
    ])(
      'give a pod on %s an address from the simple CNI, and reach its Service through the node’s kube-proxy',
      async (name, prefix) => {
        const command = ['sh', '-c', 'mkdir /w && echo served >/w/index.html && exec httpd -f -p 80 -h /w'];
        await bed.create('/api/v1/namespaces/default/pods', pod(name, { nodeName: name, command }));
        const service = await bed.create('/api/v1/namespaces/default/services', {
          apiVersion: 'v1',
          kind: 'Service',
          metadata: { name },
          spec: { selector: { app: name }, ports: [{ port: 80 }] },
        });

        await expect
          .poll(() => bed.sh(name, `curl -sm 1 http://${service.spec.clusterIP}`), {
            ...patiently,
            timeout: 60_000,
          })
          .toBe('served');

        expect((await bed.get(`/api/v1/namespaces/default/pods/${name}`)).status.podIP).toContain(prefix);
        expect(await bed.sh(name, 'crictl pods')).toContain(name);
      },
    );
  },
  REAL && KUBE_PROXY !== undefined && CRICTL !== undefined,
);
