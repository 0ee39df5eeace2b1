#!/bin/sh
# Usage: pin-gateway.sh ADDRESS
# Podman's bridge borrows the hardware address of one of its ports. When that host stopped, the others
# would lose this machine until their ARP entries expired. Rootless Podman has no bridge here.
ip -o address show to "$1" 2>/dev/null | while read -r _ bridge _; do
  # /sys may show another network namespace than this one.
  ip link set "$bridge" address "$(ip -o link show dev "$bridge" | sed 's|.* link/ether \([^ ]*\).*|\1|')"
done
