# shellcheck shell=sh
# Every fact about a host, in one run that writes nothing.
. ./lib/locate.sh
. ./lib/probe-k0s.sh
. ./lib/probe-cluster.sh

show_line last-lock /run/k0sway.lock
record=
pid=
if [ -f "$state/record.json" ]; then
  IFS= read -r record <"$state/record.json"
  section record && printf %s "$record"
fi
# Where /usr is read-only, the default home of the binary is /opt/bin.
[ -n "$BINARY" ] || { [ -f /opt/bin/k0s ] && [ ! -f /usr/local/bin/k0s ] && BINARY=/opt/bin/k0s; } || BINARY=/usr/local/bin/k0s
locate_install
probe_machine
probe_binary
[ -z "$SERVICE" ] || probe_service
[ -n "$pid" ] || probe_ports
probe_data
probe_files
probe_transaction
if [ "$SERVICE" = k0scontroller ] && probe_controller && [ -n "$QUERIES" ]; then probe_cluster; fi
show_line roll "$state/roll"
show firewall-added "$state/firewall"
