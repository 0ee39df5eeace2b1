#!/bin/sh
# Usage: remove.sh ENGINE ID [when-orphaned]
# Removes a sandbox's containers, volumes and network: now, or once standard input ends.
set -u
engine=$1 id=$2
# The pause lets the commands that a killed run had started come to an end.
[ $# -eq 2 ] || { cat >/dev/null && sleep 1; }

now=
[ "$engine" != podman ] || now=--time=0

# The network stays in use if one of them was still creating a container.
for attempt in 1 2 3 4 5; do
  containers=$("$engine" ps --all --quiet --filter "label=k0sway.sandbox=$id") || exit
  [ -z "$containers" ] || echo "$containers" | xargs -n 1 -P 8 "$engine" rm --force --volumes $now
  "$engine" network rm "$id" && exit
  "$engine" network inspect "$id" >/dev/null 2>&1 || exit 0
  sleep "$attempt"
done
exit 1
