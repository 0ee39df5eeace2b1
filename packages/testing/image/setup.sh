#!/bin/sh
# Usage: setup.sh [machine]
# Runs once, inside the new image: turns Debian into a test host.
set -eu
cd /usr/lib/sandbox
chmod -R u=rwX,go=rX .
chmod 755 ./*.sh

tcc -o launcher launcher.c
sh pod-images.sh
mkdir cni
mv /usr/lib/cni/bridge /usr/lib/cni/host-local /usr/lib/cni/loopback cni/
apt-get purge -y --autoremove -qq tcc libc6-dev containernetworking-plugins >/dev/null

# Debian's Node takes several times longer to start than a copy of the builder's, where that runs here, with libatomic.
./node --version >/dev/null 2>&1 || ln -sf /usr/bin/node node

for user in ops doas nobody-special; do useradd --create-home --shell /bin/sh --password '*' "$user"; done
echo 'ops ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/ops
echo 'permit nopass doas' >/etc/doas.conf
chmod 440 /etc/sudoers.d/ops /etc/doas.conf
cat >/etc/ssh/sshd_config.d/sandbox.conf <<'CONF'
HostKey /etc/ssh/ssh_host_ed25519_key
AuthorizedKeysFile /etc/ssh/authorized_keys .ssh/authorized_keys
PasswordAuthentication no
UsePAM no
CONF

if [ -x /sbin/openrc ]; then
  sh setup-openrc.sh
else
  # Under /usr/lib these outlive `k0s reset`.
  for service in k0scontroller k0sworker; do
    install -D -m 644 k0s-service.conf "/usr/lib/systemd/system/$service.service.d/sandbox.conf"
  done
  sh "setup-${1:-systemd}.sh"
fi

# /var/lib is copied into a volume for each host, so it should hold little.
rm -rf /etc/ssh/ssh_host_* /etc/machine-id /var/lib/dbus/machine-id /var/log/journal \
  /var/lib/apt/lists/* /var/lib/dpkg/info /var/lib/dpkg/*-old /var/lib/systemd/deb-systemd-*
