#!/bin/sh
set -eu
# Boot only what a test needs, and nothing that would change the machine.
rm -rf /etc/systemd/system/*.wants /lib/systemd/system/multi-user.target.wants/*
systemctl mask --quiet systemd-sysctl.service systemd-binfmt.service systemd-modules-load.service \
  systemd-udevd.service systemd-pstore.service systemd-random-seed.service systemd-remount-fs.service \
  systemd-journald-audit.socket systemd-firstboot.service systemd-sysusers.service \
  systemd-journal-flush.service systemd-update-utmp.service systemd-ask-password-console.path \
  kmod-static-nodes.service modprobe@.service getty.target timers.target \
  proc-sys-fs-binfmt_misc.automount dev-hugepages.mount sys-kernel-config.mount \
  sys-kernel-debug.mount sys-kernel-tracing.mount sys-fs-fuse-connections.mount
printf '[Journal]\nStorage=volatile\nReadKMsg=no\n' >/etc/systemd/journald.conf

cat >/etc/systemd/system/ssh.service <<'UNIT'
[Service]
ExecStart=/usr/lib/sandbox/sshd.sh
Restart=on-failure

[Install]
WantedBy=multi-user.target
UNIT
systemctl set-default --quiet multi-user.target
systemctl add-wants --quiet multi-user.target ssh.service
