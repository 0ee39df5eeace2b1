#!/bin/sh
# Usage: remove.sh ENGINE ID
# Waits for the end of standard input, then removes the sandbox's containers, volumes and network.
set -u
engine=$1 id=$2
cat >/dev/null

now=
[ "$engine" != podman ] || now=--time=0

# A killed run may leave a command behind that is still creating a container.
for attempt in 1 2 3 4 5; do
  containers=$("$engine" ps --all --quiet --filter "label=k0sway.sandbox=$id") || exit
  [ -z "$containers" ] || echo "$containers" | xargs -n 1 -P 8 "$engine" rm --force --volumes $now
  "$engine" network rm "$id" && exit
  "$engine" network inspect "$id" >/dev/null 2>&1 || exit 0
  sleep "$attempt"
done
exit 1
