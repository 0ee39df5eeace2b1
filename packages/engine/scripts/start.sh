# shellcheck shell=sh
# Starts k0s, or awaits it where it has been started. A join token stays on disk only until then.
. ./lib/health.sh

scrub() { [ -z "$PLACEHOLDER" ] || write_file "$TOKEN" "$PLACEHOLDER"; }

find_process
if [ -z "$pid" ]; then
  # A controller that joins and then cannot write takes the quorum down with it.
  if [ -n "$JOIN_TOKEN" ] && [ "$SERVICE" = k0scontroller ]; then
    make_parent "$DATA_DIR/pki" || exit 1
    free=$(free_kibibytes "$DATA_DIR")
    [ "${free:-400000}" -ge 400000 ] || fail "only $free KiB are free in $DATA_DIR"
  fi
  [ -z "$JOIN_TOKEN" ] || write_file "$TOKEN" "$JOIN_TOKEN" || exit 1
  note_lease
  if [ -n "$KUBELET_CONFIG" ]; then
    stale_lease=none
    scrub && write_file "$DATA_DIR/kubelet.conf" "$KUBELET_CONFIG" || exit 1
  fi
  # Installing has stopped the unit and reloaded it. Otherwise, one that waits to be restarted would ignore the start.
  { [ -n "$JUST_INSTALLED" ] || { reload_units; stop_service; }; } && start_service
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
