# shellcheck shell=sh
# Starts the transaction in $PROGRAM, or finishes one that an earlier run left, and reports how it ended.
. ./lib/service.sh

journal=$state/transaction
lock=/run/k0sway-transaction.lock

unfinished() { [ -e "$journal/at-begun" ] || [ -e "$journal/at-swapping" ] || [ -e "$journal/at-restoring" ]; }

launch() {
  if [ "$init" = systemd ]; then
    systemd-run -q --description='k0sway transaction' --setenv=PATH="$PATH" /bin/sh "$journal/run.sh"
  else
    setsid /bin/sh "$journal/run.sh" </dev/null >/dev/null 2>&1 &
  fi
}

if [ -n "$PROGRAM" ]; then
  ! unfinished || fail 'an earlier transaction is still under way'
  rm -rf "$journal"
  write_texts || exit 1
  if [ -n "$SERVER" ]; then
    sed "s|^\( *server:\).*|\1 $SERVER|" "$DATA_DIR/kubelet.conf" >"$STAGED_KUBECONFIG" &&
      flush "$STAGED_KUBECONFIG" || exit 1
  fi
  write_file "$journal/run.sh" "exec >>$journal/report 2>>$journal/errors
BOUNDARY=@report@
$PROGRAM" && : >"$journal/id-$ID" && : >"$journal/at-begun" || exit 1
  flush_directories "$journal" "$state"
fi

[ -z "$ID" ] || [ -e "$journal/id-$ID" ] || fail 'the connection was lost before the change began'

# The first release's transaction would put back its copy of the datastore, however long k0s has served since.
if unfinished && grep -qx -e DATASTORE=etcd -e DATASTORE=db "$journal/run.sh"; then
  flock -n "$lock" sed -i 's/^UNDO=datastore$/UNDO=files/' "$journal/run.sh"
fi

# A second copy does no harm: it waits for the lock, and then finds nothing to do.
if unfinished; then launch || fail 'the transaction could not be started'; fi
tick
deadline=$((now + PATIENCE))
while unfinished; do
  tick
  [ "$now" -lt "$deadline" ] || fail 'the transaction has not ended'
  # The transaction holds the lock, so this ends the moment that it does.
  sleep 0.05 && timeout 5 flock "$lock" true
done
flock "$lock" true
for marker in "$journal"/at-*; do section outcome && printf %s "${marker##*/at-}"; done
section errors && cat "$journal/errors"
sed "s/^@report@ /$BOUNDARY /" "$journal/report"
exit 0
