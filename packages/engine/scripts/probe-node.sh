# shellcheck shell=sh
# The part of the probe for a host with a `node` block or a backup timer.
. ./lib/firewall.sh
. ./lib/kernel.sh

section modules
for each in $MODULES; do ! has_module "$each" || echo "$each"; done
section sysctls
for each in $SYSCTLS; do [ ! -f "/proc/sys/$each" ] || echo "$each $(cat "/proc/sys/$each")"; done
if [ -n "$FIREWALL" ]; then
  [ "$FIREWALL" != detect ] || FIREWALL=$(detect_firewall)
  section firewall && printf %s "$FIREWALL"
  [ -z "$FIREWALL" ] || { section firewall-rules && "${FIREWALL}_list"; }
fi
section units
for each in $UNITS; do ! systemctl -q is-active "$each" || ! systemctl -q is-enabled "$each" || echo "$each"; done
[ -z "$NODE_CA" ] || [ ! -f "$NODE_CA" ] || { section node-ca && cat "$NODE_CA"; }
