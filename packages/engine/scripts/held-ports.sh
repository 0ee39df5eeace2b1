# shellcheck shell=sh
# Prints each of $PORTS on which something listens.
. ./lib/network.sh

for port in $PORTS; do
  if is_held "$port"; then echo "$port"; fi
done
