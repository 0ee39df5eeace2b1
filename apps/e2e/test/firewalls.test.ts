import { describe, expect, it } from 'vitest';
import { SLOW } from '../support/environment.js';
import { scenario } from '../support/scenario.js';
import { type Testbed } from '../support/testbed.js';

const NFT =
  'flush ruleset\ntable inet mine { chain in { type filter hook input priority 0; policy drop; iif lo accept; ct state established,related accept; tcp dport 22 accept; }; }\n';
const IPTABLES =
  '*filter\n:INPUT DROP\n-A INPUT -i lo -j ACCEPT\n-A INPUT -m state --state ESTABLISHED,RELATED -j ACCEPT\n-A INPUT -p tcp --dport 22 -j ACCEPT\nCOMMIT\n';

const IPTABLES_UNIT =
  '[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=iptables-restore /etc/iptables.rules\n[Install]\nWantedBy=multi-user.target\n';

/** How to make a host deny by default, across reboots, and how to list its rules. */
const FIREWALLS = {
  nftables: {
    enable: `printf '${NFT}' >/etc/nftables.conf && systemctl -q enable --now nftables`,
    list: 'nft list table inet mine',
  },
  iptables: {
    enable: `printf '${IPTABLES}' >/etc/iptables.rules && printf '${IPTABLES_UNIT}' >/etc/systemd/system/iptables.service && systemctl -q enable --now iptables`,
    list: 'iptables -S INPUT | grep -v KUBE',
  },
  ufw: {
    enable: 'ufw allow 22/tcp && ufw logging off && ufw --force enable && systemctl -q enable ufw',
    list: 'ufw show added',
  },
  firewalld: {
    enable: 'systemctl -q enable --now firewalld',
    list: 'firewall-cmd --list-all-zones; firewall-cmd --permanent --list-all-zones',
  },
};
const HOSTS = {
  'controller-1': 'nftables',
  'controller-2': 'firewalld',
  'controller-3': 'iptables',
  'worker-1': 'ufw',
  'worker-2': 'firewalld',
} as const;

async function reaches(bed: Testbed, from: string, to: string, port: number) {
  return (
    (await bed.sandbox.exec(from, `timeout 1 bash -c ': </dev/tcp/${bed.sandbox.host(to).address}/${port}'`))
      .exitCode === 0
  );
}

describe.runIf(SLOW)('firewalls', () => {
  scenario(
    'on hosts that deny by default',
    { controllers: 3, workers: 2, packages: ['firewalld', 'ufw'] },
    (bed) => {
      const rules = () =>
        Promise.all(Object.entries(HOSTS).map(([name, kind]) => bed.sh(name, FIREWALLS[kind].list)));
      let before: string[];

      it('are detected and opened for the cluster, and for nothing else', async () => {
        await Promise.all(
          Object.entries(HOSTS).map(([name, kind]) =>
            bed.sh(
              name,
              `${kind === 'firewalld' ? '' : 'systemctl -q disable --now firewalld;'} ${FIREWALLS[kind].enable}`,
            ),
          ),
        );
        before = await rules();
        expect((await bed.run('preflight')).exitCode).not.toBe(0);
        bed.spec.node = { firewall: true };

        expect((await bed.ok('apply')).ready).toBe(true);

        expect(await bed.everywhere('cut -d" " -f1 /var/lib/k0sway/firewall | uniq')).toEqual(HOSTS);
        await bed.everywhere('systemd-run -q systemd-socket-activate -l 8080 -a true');
        const others = (name: string) => (name === 'worker-1' ? 'worker-2' : 'worker-1');
        expect(await Promise.all(bed.names.map((name) => reaches(bed, others(name), name, 8080)))).toEqual(
          bed.names.map(() => false),
        );
        await bed.ok('drift');
      });

      it('stay open through a reboot, and are repaired when a rule is deleted', async () => {
        await Promise.all(bed.names.map((name) => bed.sandbox.reboot(name)));
        await bed.ok('wait');
        // Test hosts do not load sysctls at boot.
        await bed.everywhere('sysctl -p /etc/sysctl.d/90-k0sway.conf', ['worker-1', 'worker-2']);
        await bed.ok('drift');

        await bed.sh('worker-1', 'ufw delete allow 10250/tcp');
        expect((await bed.run('drift')).differences).toMatchObject([
          { host: 'worker-1', subject: 'firewall', key: '10250/tcp', moved: 'host' },
        ]);
        await bed.ok('apply');
      });

      it('are as they were after reset', async () => {
        await bed.ok('reset', '--yes');
        expect(await rules()).toEqual(before);
        expect(
          Object.values(
            await bed.everywhere(
              'ls -d /etc/systemd/system/k0s* /etc/sysctl.d/*k0s* /var/lib/k0sway 2>/dev/null; true',
            ),
          ).join(''),
        ).toBe('');
      });
    },
  );
});
