#!/bin/sh
# Unlike a container, a machine keeps all that systemd does to the kernel at boot.
set -eu
systemctl mask --quiet getty.target serial-getty@.service timers.target systemd-firstboot.service
systemctl set-default --quiet multi-user.target
mkdir /etc/sandbox
: >/etc/sandbox/machine

cat >/etc/systemd/system/sandbox-boot.service <<'UNIT'
[Unit]
Before=ssh.service network.target network-online.target

[Service]
Type=oneshot
ExecStart=/bin/sh /usr/lib/sandbox/boot-machine.sh
RemainAfterExit=yes

[Install]
WantedBy=multi-user.target
UNIT
systemctl enable --quiet sandbox-boot.service
