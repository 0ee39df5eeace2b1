import { expect, it } from 'vitest';
import { REAL, VERSIONS } from '../support/environment.js';
import { useFaultyBinary } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { type Json, outcomes } from '../support/testbed.js';

scenario('OpenRC and busybox', { controllers: 1, workers: 1, age: 'old', init: 'openrc' }, (bed) => {
  it('installs, with odd text staying text', async () => {
    Object.assign(bed.host('worker-1'), {
      environment: { ODD: "it's `id` $$(id)" },
      installFlags: ['--kubelet-extra-args=--eviction-hard=nodefs.available<1%'],
    });
    expect((await bed.ok('apply')).ready).toBe(true);
    await bed.ok('drift');
    expect((await bed.ok('logs', 'worker-1')).lines).not.toEqual([]);
  });

  it('rolls back, upgrades and resets', async () => {
    bed.use(VERSIONS.new, await bed.binary('new'));
    const failed = await bed.withEdit(
      () => useFaultyBinary(bed, 'exit 1', ['worker-1']),
      () => bed.run('upgrade'),
    );
    expect(outcomes(failed)).toEqual({ 'controller-1': 'upgraded', 'worker-1': 'rolled-back' });
    expect(outcomes(await bed.ok('upgrade'))['worker-1']).toBe('upgraded');
    await bed.ok('reset', '--yes');
    expect(
      Object.values(
        await bed.everywhere('ls -d /etc/init.d/k0s* /etc/k0s /var/lib/k0sway/record.json 2>/dev/null; true'),
      ).join(''),
    ).toBe('');
  });
});

scenario('awkward hosts and networks', { controllers: 2, workers: 1 }, (bed) => {
  const lastPart = (name: string) => bed.sandbox.host(name).address.split('.').at(-1);

  it('forms a dual-stack cluster on a second network, past a shared NAT address, a read-only /usr and a strict sshd', async () => {
    for (const name of bed.names) {
      const addresses = [
        `ip link add nat0 type bridge && ip addr add 10.0.2.15/24 dev nat0 && ip link set nat0 up`,
        `ip addr add 192.168.77.${lastPart(name)}/24 dev eth0`,
      ];
      await bed.sh(
        name,
        `${addresses.join(' && ')} && echo 0 >/proc/sys/net/ipv6/conf/eth0/disable_ipv6 && ip addr add fd77::${lastPart(name)}/64 dev eth0 nodad`,
      );
    }
    await bed.sh(
      'worker-1',
      'mount --bind /usr /usr && mount -o remount,bind,ro /usr && mount -t tmpfs -o noexec none /tmp',
    );
    await bed.sh(
      'controller-1',
      `printf 'MaxSessions 1\nMaxStartups 2\nAllowTcpForwarding no\n' >/etc/ssh/sshd_config.d/a.conf && sed -i /^Subsystem/d /etc/ssh/sshd_config && pkill -HUP -of 'sshd.*listener'`,
    );
    await bed.sh(
      'controller-2',
      `echo ops:open-sesame | chpasswd && printf 'Defaults requiretty\nops ALL=(ALL) ALL\n' >/etc/sudoers.d/ops`,
    );
    Object.assign(bed.host('controller-2'), { sudoPassword: 'open-sesame' }).ssh.user = 'ops';
    for (const name of ['controller-1', 'controller-2'])
      bed.host(name).privateAddress = `192.168.77.${lastPart(name)}`;
    const network = bed.spec.k0s.config.spec.network;
    network.dualStack = { enabled: true, IPv6podCIDR: 'fd00::/108', IPv6serviceCIDR: 'fd01::/108' };

    const { hosts } = await bed.ok('plan');
    await bed.ok('apply');

    const worker = [bed.sandbox.host('worker-1').address, `fd77::${lastPart('worker-1')}`];
    expect(hosts.map(({ privateAddresses }: Json) => privateAddresses)).toEqual([
      expect.arrayContaining([bed.host('controller-1').privateAddress]),
      expect.anything(),
      worker,
    ]);
    expect(await bed.sh('controller-1', 'k0s etcd member-list')).toContain(
      `192.168.77.${lastPart('controller-2')}`,
    );
    expect(await bed.sh('worker-1', 'grep server: /var/lib/k0s/kubelet.conf; ls /opt/bin')).toMatch(
      /192\.168\.77\.[^]*k0s$/,
    );
    if (REAL)
      expect(
        (await bed.get('/api/v1/nodes/worker-1')).status.addresses.map(({ address }: Json) => address),
      ).toEqual(expect.arrayContaining(worker));
    await bed.ok('drift');
  });
});
