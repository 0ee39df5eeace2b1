# shellcheck shell=sh
# Kept on the host and run at boot, for the firewalls that do not remember their rules.
. ./lib/firewall.sh

open_firewall
