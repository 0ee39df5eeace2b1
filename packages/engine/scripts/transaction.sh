# shellcheck shell=sh
# Swap, start, check, else restore. It runs detached from SSH, and a second run carries on where the first ended.
# The journal is the name of one file, because a rename needs no free space.
# $SWAPS lists pairs: a staged file and its destination.
. ./lib/digest.sh
. ./lib/health.sh

journal=$state/transaction
at() { [ -e "$journal/at-$1" ]; }
advance() { mv "$journal"/at-* "$journal/at-$1" && { sync "$journal" || true; }; }

# each_swap FUNCTION: calls it with `staged`, `destination` and `previous` set.
each_swap() {
  action=$1
  eval "set -- $SWAPS"
  while [ $# -gt 0 ]; do
    staged=$1 destination=$2 previous=${2%/*}/.${2##*/}.k0sway-old
    "$action" || return 1
    shift 2
  done
}

keep_previous() { rm -f "$previous" && { [ ! -e "$destination" ] || ln "$destination" "$previous"; }; }
swap_in() { [ ! -e "$staged" ] || { mv -f "$staged" "$destination" && relabel "$destination"; }; }
tidy() { rm -f "$previous" "$staged"; }
swap_back() {
  if [ -e "$previous" ]; then
    rm -f "$staged" && ln "$previous" "$staged" && { mv -f "$staged" "$destination" 2>/dev/null || rm -f "$staged"; }
  else
    rm -f "$destination"
  fi
}

datastore=$DATA_DIR/$DATASTORE
copy=$DATA_DIR/$DATASTORE.k0sway-old

save_datastore() { [ "$UNDO" != datastore ] || { rm -rf "$copy" && cp -a "$datastore" "$copy" && sync; }; }

# The directory may be a mount of its own, so its contents are replaced rather than it.
restore_datastore() {
  [ "$UNDO" = datastore ] || return 0
  [ -d "$copy" ] && rm -rf "${datastore:?}"/* && cp -a "$copy/." "$datastore/"
}

# Once the other members have raised the cluster's version, the old etcd can no longer open its data.
may_revert() {
  [ "$UNDO" = while-etcd-unchanged ] || return 0
  sleep 2
  for peer in $ETCD_PEERS; do
    answer=$(etcd_client "$peer" get --raw /version) || return 1
    case $answer in *\"etcdcluster\":\""$ETCD_MINOR".*) ;; *) return 1 ;; esac
  done
}

restart() { start_service && await_health; }

# The journal moves first: a second run must never find it unfinished with the previous files gone.
finish() {
  advance "$1" || return 1
  each_swap tidy
  [ "$1" = stuck ] || [ "$UNDO" != datastore ] || rm -rf "$copy"
}

begin() {
  problem='the previous files could not be kept'
  if ! each_swap keep_previous; then report_problem && finish untouched && return; fi
  problem='the datastore could not be copied'
  if stop_service && save_datastore; then advance swapping && return; fi
  report_problem
  VERSION=$PREVIOUS_VERSION
  note_lease
  reload_units && restart
  finish rolled-back
}

# A reload is slow, and the host is down meanwhile. systemd judges by dates, so it is not asked about files of ours.
renew_unit() {
  [ -z "$INSTALL_ARGUMENTS" ] || install_unit || return 1
  if [ -n "$SWAPS_FILES" ] || ! unit_is_loaded; then reload_units; fi
}

go_forward() {
  stop_service
  problem='the new files could not be put in place'
  if each_swap swap_in && renew_unit && note_lease && restart; then
    [ -z "$INSTALL_ARGUMENTS" ] || { locate_unit && cp "$unit" "$state/unit"; }
    finish applied
    remember "$BINARY" "$SHA256"
    return
  fi
  report_problem
  stop_service
  if may_revert; then advance restoring; else start_service; finish kept; fi
}

go_back() {
  stop_service
  VERSION=$PREVIOUS_VERSION
  if ! each_swap swap_back || ! restore_datastore; then finish stuck && return; fi
  reload_units
  enable_service
  note_lease
  if restart; then finish rolled-back; else finish stuck; fi
}

exec 8>/run/k0sway-transaction.lock
flock 8
[ -e "$journal/id-$ID" ] || exit 0
if at begun; then begin; fi
if at swapping; then go_forward; fi
if at restoring; then go_back; fi
