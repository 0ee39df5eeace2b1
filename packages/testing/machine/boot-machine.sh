#!/bin/sh
# Runs at every boot of a machine. The first takes its keys and address from the second disk, an archive.
set -eu
if [ ! -e /etc/sandbox/address ]; then
  tar -C / --no-same-owner -xf /dev/nvme0n2
  ! command -v restorecon >/dev/null || restorecon -R /etc
  sync
fi

# There is no udev to load these.
modprobe -a virtio_pci virtio_net
address=$(cat /etc/sandbox/address)
ip address add "$address/24" dev eth0
ip link set eth0 up
ip route add default via "${address%.*}.254"
