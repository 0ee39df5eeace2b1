#!/bin/sh
# Usage: k0s-needs.sh supply SERVICE_FILE | withdraw
# Gives real k0s what it needs to run pods in a container and offline, for as long as it runs.
set -eu
drop_in=/etc/k0s/containerd.d/sandbox.toml

if [ "$1" = withdraw ]; then
  rm -f "$drop_in"
  exit
fi

grep -Eq -- "[ \"']worker|--enable-worker|--single" "$2" || exit 0

binary=$(sed -En 's/^(ConditionFileIsExecutable|command)=//p' "$2" | sed 's/\\x20/ /g')
! head -c 65536 "$binary" | grep -q STAND_IN_BUILD || exit 0

if [ ! -e /etc/sandbox/machine ]; then
  # A container may not lower its processes' scores. From 1.36, k0s refuses containerd's older format.
  case $("$binary" version) in
    v1.2[0-9].* | v1.3[0-5].*) format=2 plugin=io.containerd.grpc.v1.cri ;;
    *) format=3 plugin=io.containerd.cri.v1.runtime ;;
  esac
  mkdir -p "${drop_in%/*}"
  printf 'version = %s\n[plugins."%s"]\nrestrict_oom_score_adj = true\n' $format $plugin >"$drop_in"
  # Nor may it allow every device, as it would for privileged pods such as kube-proxy.
  printf '[plugins."%s".containerd.runtimes.runc]\nprivileged_without_host_devices = true\n' $plugin >>"$drop_in"
fi

[ ! -e /etc/sandbox/online ] || [ -d /mnt/sandbox-bundles ] || exit 0

data_dir=$(sed -n 's/.*--data-dir=\([^ "'\'']*\).*/\1/p' "$2")
images=${data_dir:-/var/lib/k0s}/images
mkdir -p "$images"
cp -pu /usr/lib/sandbox/busybox.tar "$images/sandbox.tar"

# Image bundles take the place of a registry, and bring k0s's own pause image and network.
if [ -d /mnt/sandbox-bundles ]; then
  /usr/bin/find "$images" -name 'sandbox-bundle-*' -xtype l -delete
  ln -sf /mnt/sandbox-bundles/* "$images/"
  exit
fi

cp -pu /usr/lib/sandbox/pause.tar "$images/sandbox-pause.tar"
mkdir -p /opt/cni/bin /etc/cni/net.d
ln -sf /usr/lib/sandbox/cni/* /opt/cni/bin/
address=$(cat /etc/sandbox/address)
cat >/etc/cni/net.d/10-sandbox.conflist <<JSON
{
  "cniVersion": "1.0.0",
  "name": "sandbox",
  "plugins": [{
    "type": "bridge",
    "bridge": "cni0",
    "isDefaultGateway": true,
    "ipam": { "type": "host-local", "subnet": "10.244.${address##*.}.0/24", "dataDir": "/run/cni-ipam" }
  }]
}
JSON
