import { expect, it } from 'vitest';
import { MACHINES, REAL, VERSIONS } from '../support/environment.js';
import { configMap, manifest, pod, releaseFolder } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { type Layout, type Testbed } from '../support/testbed.js';

const HOST = 'controller-1';
const WRITTEN =
  '/usr/local/bin /etc/k0s /etc/systemd/system /etc/sysctl.d /etc/modules-load.d /var/lib/k0sway';
const EMULATED = { timeout: 1_800_000 };

function machine(kind: Layout['machine'], k0s = `stand-in@${VERSIONS.new}`): Layout {
  return { controllers: 1, workers: 0, machine: kind, k0s };
}

const bootId = (bed: Testbed) => bed.sh(HOST, 'cat /proc/sys/kernel/random/boot_id');

scenario(
  'a machine with a kernel of its own',
  machine({}, `stand-in@${VERSIONS.old}`),
  (bed) => {
    const kernel = () =>
      bed.sh(
        HOST,
        `cut -d ' ' -f 1 /proc/modules | grep -xE 'overlay|br_netfilter|ip_vs' | sort
         sysctl -n vm.max_map_count net.ipv4.ip_forward; sysctl -en net.bridge.bridge-nf-call-iptables
         nft list chain inet filter input | grep -c 6443 || true`,
      );
    const PREPARED = 'br_netfilter\nip_vs\noverlay\n262144\n1\n1\n1';

    it('has its modules loaded, its sysctls set and its firewall opened', EMULATED, async () => {
      await bed.sh(HOST, 'systemctl enable --now nftables');
      expect(await kernel()).toBe('65530\n0\n0');
      bed.spec.node = {
        kernelModules: ['ip_vs'],
        sysctls: { 'vm.max_map_count': 262144 },
        firewall: 'nftables',
      };

      await bed.ok('apply');

      expect(await kernel()).toBe(PREPARED);
    });

    it('loses nothing to a power cut just after the install', EMULATED, async () => {
      await bed.sandbox.reboot(HOST);

      expect(await bed.sh(HOST, `find ${WRITTEN} -type f -empty ! -name 'at-*' ! -name 'id-*'`)).toBe('');
      await bed.ok('wait');
      expect((await bed.run('drift')).differences).toEqual([]);
    });

    it('keeps its preparation over a reboot', EMULATED, async () => {
      const before = await bootId(bed);

      await bed.ok('reboot', '--yes');

      expect(await bootId(bed)).not.toBe(before);
      expect(await kernel()).toBe(PREPARED);
      await bed.ok('drift');
    });

    it('loses nothing to a power cut just after an upgrade', EMULATED, async () => {
      bed.use(VERSIONS.new, await bed.sandbox.standInBinary(VERSIONS.new));
      bed.host(HOST).files = [{ data: 'kept\n', dst: '/etc/kept' }];
      bed.spec.node.sysctls['vm.swappiness'] = 7;
      await bed.ok('apply');

      await bed.sandbox.reboot(HOST);

      await bed.ok('wait');
      expect(await bed.runningVersions()).toEqual({ [HOST]: VERSIONS.new });
      expect(await bed.sh(HOST, 'cat /etc/kept /proc/sys/vm/swappiness')).toBe('kept\n7');
      expect((await bed.run('drift')).differences).toEqual([]);
    });

    it('is bare again after a reset and a power cut', EMULATED, async () => {
      await bed.ok('reset', '--yes');

      await bed.sandbox.reboot(HOST);

      expect(await kernel()).toBe('65530\n0\n0');
    });
  },
  MACHINES,
);

scenario(
  'under enforcing SELinux',
  machine({ selinux: true }, `stand-in@${VERSIONS.old}`),
  (bed) => {
    // k0s itself writes containerd.toml.
    const mislabelled = () =>
      bed.sh(
        HOST,
        'restorecon -Rnv /etc /usr/local /opt /var/lib/k0sway /var/lib/k0s/manifests | sed /containerd.toml/d',
      );

    it('k0s is installed, and each file has the label of its path', EMULATED, async () => {
      expect(await bed.sh(HOST, 'getenforce')).toBe('Enforcing');
      bed.host(HOST).files = [
        { data: '# nothing\n', dst: '/etc/ssh/sshd_config.d/placed.conf' },
        { src: await bed.write('tool', '#!/bin/sh\n'), dst: '/opt/tool/bin/tool', perm: '0755' },
      ];
      bed.host(HOST).environment = { PLACED: 'yes' };
      bed.spec.node = { kernelModules: ['ip_vs'] };
      bed.documents = [configMap('placed')];

      expect((await bed.ok('preflight')).notices.join()).toContain('SELinux is enforcing');
      await bed.ok('apply');

      expect(await mislabelled()).toBe('');
    });

    it('and so after an upgrade and a reboot', EMULATED, async () => {
      bed.use(VERSIONS.new, await bed.sandbox.standInBinary(VERSIONS.new));
      await bed.ok('apply');
      await bed.ok('reboot', '--yes');

      expect(await mislabelled()).toBe('');
      expect(await bed.runningVersions()).toEqual({ [HOST]: VERSIONS.new });
      await bed.ok('drift');
    });
  },
  MACHINES,
);

scenario(
  'on arm64',
  machine({ arch: 'arm64' }),
  (bed) => {
    it('the release’s arm64 binary is chosen, and installed', EMULATED, async () => {
      const { k0sBinaryPath } = bed.host(HOST);
      delete bed.host(HOST).k0sBinaryPath;
      bed.host(HOST).uploadBinary = true;
      const folder = await releaseFolder(bed, 'new', ['arm64'], k0sBinaryPath);
      bed.spec.k0s.mirror = await bed.sandbox.serve(folder);

      await bed.ok('apply');

      expect((await bed.get('/api/v1/nodes')).items).toHaveLength(1);
      expect(await bed.sh(HOST, 'uname -m; k0s version')).toBe(`aarch64\n${VERSIONS.new}`);
      await bed.ok('drift');
    });
  },
  MACHINES,
);

scenario(
  'real k0s on cgroup v2',
  { controllers: 1, workers: 0, machine: {} },
  (bed) => {
    it('is Ready with no flag or profile, and runs a pod', EMULATED, async () => {
      bed.spec.node = {};

      await bed.ok('apply');

      await bed.sh(HOST, 'k0s kubectl apply -f -', manifest(pod('sleeper')));
      await bed.sh(HOST, 'k0s kubectl wait --for=condition=Ready --timeout=10m pod/sleeper');
      expect(
        await bed.sh(HOST, 'stat -fc %T /sys/fs/cgroup; cat /proc/$(pgrep -fx "sleep 3600")/cgroup'),
      ).toMatch(/^cgroup2fs\n0::.*kubepods/);
      await bed.ok('drift');
    });
  },
  MACHINES && REAL,
);
