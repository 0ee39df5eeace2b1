# shellcheck shell=sh
. ./lib/service.sh

# show NAME FILE: a section only when the file is there.
show() { if [ -f "$2" ]; then section "$1" && cat "$2"; fi; }

# The same for a one-line file, without a process.
show_line() { if [ -r "$2" ] && { read -r line || [ -n "$line" ]; } <"$2"; then section "$1" && printf %s "$line"; fi; }

# Sets `existing` to the nearest directory at or above a path.
nearest() {
  existing=$1
  while [ ! -d "$existing/" ]; do existing=${existing%/*}; done
  existing=$existing/
}

probe_machine() {
  section init && printf %s "$init"
  section machine && uname -m
  section time && date +%s
  show_line hostname /proc/sys/kernel/hostname
  show_line machine-id /etc/machine-id
  show_line boot-id /proc/sys/kernel/random/boot_id
  show_line memory /proc/meminfo
  show_line selinux /sys/fs/selinux/enforce
  show_line cgroup-v2 /sys/fs/cgroup/cgroup.controllers
  section cgroup-v1 && printf '%s\n' /sys/fs/cgroup/*/cgroup.procs
  grep -qs '^[[:space:]]*nameserver[[:space:]]' /etc/resolv.conf || section no-nameserver
  section addresses && ip -o addr show scope global
  section default-route && ip route show default
  nearest "$DATA_DIR" && section disk && timeout 10 df -Pk "$existing"
  for directory in /usr/local/bin /opt/bin; do
    nearest $directory
    if [ -w "$existing" ]; then section writable-bin && printf %s $directory && break; fi
  done
}

probe_ports() {
  [ ! -e /run/k0sway-listen.lock ] || timeout 5 flock /run/k0sway-listen.lock true
  section listening && grep -hs ' 0A ' /proc/net/tcp /proc/net/tcp6
}
