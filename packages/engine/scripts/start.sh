# shellcheck shell=sh
# Starts k0s, or awaits it where it has been started. A join token stays on disk only until then.
. ./lib/health.sh

scrub() { [ -z "$PLACEHOLDER" ] || write_file "$TOKEN" "$PLACEHOLDER"; }

find_process
if [ -z "$pid" ]; then
  [ -z "$JOIN_TOKEN" ] || write_file "$TOKEN" "$JOIN_TOKEN" || exit 1
  note_lease
  if [ -n "$KUBELET_CONFIG" ]; then
    stale_lease=none
    scrub && write_file "$DATA_DIR/kubelet.conf" "$KUBELET_CONFIG" || exit 1
  fi
  reload_units
  # A unit that is waiting to be restarted would ignore the start.
  stop_service && start_service
else
  stale_lease=
fi
if await_health; then
  [ ! -f "$DATA_DIR/pki/ca.crt" ] || { section ca && cat "$DATA_DIR/pki/ca.crt"; }
  scrub && { [ -z "$RECORD" ] || write_record; }
else
  report_problem
  scrub
fi
