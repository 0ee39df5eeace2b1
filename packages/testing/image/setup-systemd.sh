#!/bin/sh
set -eu
units=/usr/lib/systemd/system
mkdir -p "$units"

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

# Under /usr/lib these outlive `k0s reset`.
for service in k0scontroller k0sworker; do
  mkdir "$units/$service.service.d"
  cat >"$units/$service.service.d/sandbox.conf" <<'UNIT'
[Service]
Environment=K0S_UPDATE_SERVER=http://127.0.0.1:1
ExecStartPre=/usr/lib/sandbox/k0s-needs.sh supply /etc/systemd/system/%n
ExecStopPost=/usr/lib/sandbox/k0s-needs.sh withdraw
UNIT
done
