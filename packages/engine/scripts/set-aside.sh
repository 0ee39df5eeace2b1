# shellcheck shell=sh
# Copies a controller's etcd data aside, with k0s stopped. With $FENCE the controller then counts as not joined.
. ./lib/service.sh

aside=$state/backups/etcd-$(date -u +%Y%m%dT%H%M%SZ)
mkdir -p "$state/backups" && has_room "$state/backups" "$DATA_DIR/etcd" ||
  fail "nothing was stopped, because $state/backups has no room for a copy of etcd's data"
stop_service || exit 1
cp -a "$DATA_DIR/etcd/." "$aside" && sync || { rm -rf "$aside" && fail 'the data could not be copied aside'; }
if [ -n "$FENCE" ]; then
  # An empty controller with no token would found a cluster at its next start.
  locate_unit
  if [ "$init" = systemd ]; then systemctl -q disable "$SERVICE"; else rc-update -q del "$SERVICE" default; fi
  rm -rf "${DATA_DIR:?}"/etcd/*
fi
printf %s "$aside"
