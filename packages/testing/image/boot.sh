#!/bin/sh
# A host's first process, at every boot. It prepares the container and becomes init.
set -eu
: "${SANDBOX_ADDRESS:?}" "${SANDBOX_HOST_KEY:?}" "${SANDBOX_LOGIN_KEY:?}" "${SANDBOX_LATENCY_MS:?}"

if [ ! -d /etc/sandbox ]; then
  mkdir /etc/sandbox
  echo "$SANDBOX_ADDRESS" >/etc/sandbox/address
  echo "$SANDBOX_LATENCY_MS" >/etc/sandbox/latency-ms
  [ -z "${SANDBOX_ONLINE:-}" ] || : >/etc/sandbox/online
  echo "$SANDBOX_LOGIN_KEY" >/etc/ssh/authorized_keys
  (umask 077 && echo "$SANDBOX_HOST_KEY" >/etc/ssh/ssh_host_ed25519_key)
  tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id
elif [ "${container:-}" = podman ]; then
  # Podman keeps the network namespace across a reboot.
  nft flush ruleset
  ip link delete cni0 2>/dev/null || true
fi

if [ ! -e /etc/sandbox/online ]; then
  # Hosts look routed, as programs expect, but nobody has the router's address.
  ip route flush exact 0.0.0.0/0
  ip route add default via "${SANDBOX_ADDRESS%.*}.254" dev eth0
  # Nothing answers there. On loopback, CoreDNS would forward to itself, and end.
  echo "nameserver $SANDBOX_ADDRESS" >/etc/resolv.conf
fi

# The machine's kernel settings stay read-only. The kubelet finds the values that it would write.
mkdir -p /run/sandbox /run/sshd
pretend() {
  echo "$2" >"/run/sandbox/${1##*/}"
  busybox mount -o bind "/run/sandbox/${1##*/}" "/proc/sys/$1"
}
pretend kernel/random/boot_id "$(cat /proc/sys/kernel/random/uuid)"
pretend vm/overcommit_memory 1
pretend vm/panic_on_oom 0
pretend kernel/panic 10
pretend kernel/panic_on_oops 1
pretend kernel/keys/root_maxkeys 1000000
pretend kernel/keys/root_maxbytes 25000000
ln -sf null /dev/kmsg

# Network settings and control groups are the container's own.
busybox mount -o bind /proc/sys/net /proc/sys/net
awk '$3 ~ /^cgroup2?$/ || $2 == "/proc/sys/net" { print $2 }' /proc/mounts | while read -r path; do
  busybox mount -o remount,bind,rw "$path" "$path"
done
busybox mount --make-rshared /

exec env -i container="${container:-docker}" /sbin/init
