#!/bin/sh
# Usage: install-programs.sh [PROGRAM:DEBIAN_PACKAGE]...
# Installs what container hosts need, and the named programs. Without the right to, it prints the line to run.
set -eu
PATH=$PATH:/usr/sbin:/sbin:/usr/lib/podman

set -- ssh-keygen:openssh-client "$@"
if ! docker ps >/dev/null 2>&1; then
  set -- podman:podman runc:runc netavark:netavark mmdebstrap:mmdebstrap iptables:iptables ip:iproute2 "$@"
fi

packages=
for pair; do
  command -v "${pair%:*}" >/dev/null || packages="$packages ${pair#*:}"
done
[ -n "$packages" ] || exit 0

install="apt-get update -qq && apt-get install -y -qq$packages"
if ! command -v apt-get >/dev/null; then
  echo "Install your system's equivalents of these Debian packages:$packages" >&2
  exit
elif [ "$(id -u)" = 0 ]; then
  as_root='env'
elif sudo -n true 2>/dev/null; then
  as_root='sudo'
else
  echo "Some programs are missing. Run: sudo sh -c '$install'" >&2
  exit
fi
echo "Installing$packages" >&2
$as_root sh -c "export DEBIAN_FRONTEND=noninteractive; $install" >/dev/null
