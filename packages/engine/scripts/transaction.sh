# shellcheck shell=sh
# Swap, start, check, else restore. It runs detached from SSH, and a second run carries on where the first ended.
# The journal is the name of one file, because a rename needs no free space.
# $SWAPS lists pairs: a staged file and its destination. A staged name that ends in -gone has the destination removed.
. ./lib/datastore-copy.sh
. ./lib/digest.sh
. ./lib/health.sh

journal=$state/transaction
at() { [ -e "$journal/at-$1" ]; }
advance() { mv "$journal"/at-* "$journal/at-$1" && flush_directories "$journal"; }

# each_swap FUNCTION: calls it with `staged`, `destination` and `previous` set.
each_swap() {
  action=$1
  eval "set -- $SWAPS"
  while [ $# -gt 0 ]; do
    staged=$1 destination=$2 previous=${2%/*}/.${2##*/}.k0sway-old
    # What is staged away from a directory that k0s watches is kept away from it too.
    [ "${1%/*}" = "${2%/*}" ] || previous=$staged-old
    "$action" || return 1
    shift 2
  done
}

keep_previous() { rm -f "$previous" && { [ ! -e "$destination" ] || ln "$destination" "$previous" || copy_previous; }; }
copy_previous() { [ "$previous" = "$staged-old" ] && cp -p "$destination" "$previous" && flush "$previous"; }
swap_in() {
  case $staged in
    *-gone) rm -f "$destination" ;;
    *) [ ! -e "$staged" ] || { make_parent "$destination" && place "$staged" "$destination"; } ;;
  esac
}
tidy() { rm -f "$previous" "$staged"; }
swap_back() {
  if [ -e "$previous" ]; then
    rm -f "$staged" && ln "$previous" "$staged" && { place "$staged" "$destination" 2>/dev/null || rm -f "$staged"; }
  else
    rm -f "$destination"
  fi
}

# Once the API may have taken a write, the copy is older than the cluster.
note_serving() { : >"$journal/served"; }
may_rewind() { [ "$UNDO" = datastore ] && [ -d "$copy" ] && [ ! -e "$journal/served" ]; }
rewind() { : >"$journal/rewinding" && sync "$journal" && rewind_datastore && mv "$journal/rewinding" "$journal/served" && sync "$journal"; }

# Once the other members have raised the cluster's version, the old etcd can no longer open its data.
may_revert() {
  if [ "$UNDO" = datastore ] && [ -n "$ONE_WAY" ]; then may_rewind && return || return 1; fi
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
  [ "$UNDO" = datastore ] && [ -d "$copy" ] || return 0
  case $1 in stuck | kept) keep_copy ;; *) rm -rf "$copy" ;; esac
}

begin() {
  problem='the previous files could not be kept'
  if ! each_swap keep_previous; then report_problem && finish untouched && return; fi
  problem="${DATASTORE%/*} has no room for a copy of the datastore"
  if [ "$UNDO" = datastore ] && ! has_room_for_copy; then report_problem && finish untouched && return; fi
  problem='the datastore could not be copied'
  if stop_service && { [ "$UNDO" != datastore ] || save_datastore; }; then advance swapping && return; fi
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
    [ -z "$INSTALL_ARGUMENTS" ] || keep_unit
    finish applied
    remember "$BINARY" "$SHA256"
    return
  fi
  report_problem
  [ -z "${api_answered:-}" ] || note_serving
  stop_service
  if may_revert; then advance restoring; else start_service; finish kept; fi
}

go_back() {
  stop_service
  VERSION=$PREVIOUS_VERSION
  if ! each_swap swap_back; then finish stuck && return; fi
  reload_units
  enable_service
  if [ -e "$journal/rewinding" ] || { [ -n "$ONE_WAY" ] && may_rewind; }; then
    if ! rewind; then finish stuck && return; fi
  fi
  # The data as it stands is tried first, as that loses nothing.
  note_lease
  if restart || { [ -z "${api_answered:-}" ] && may_rewind && stop_service && rewind && restart; }; then
    finish rolled-back
  else
    finish stuck
  fi
}

# After a power cut k0s has started by itself, and may have served for days.
carry_on() {
  [ "$UNDO" = datastore ] || return 0
  # What a newer etcd has opened is no copy for the old one to go back to.
  if at restoring || { [ -n "$ONE_WAY" ] && [ "$("$BINARY" version)" = "$VERSION" ]; }; then
    note_serving
  elif at swapping; then
    stop_service && save_datastore && rm -f "$journal/served" || note_serving
  fi
}

exec 8>/run/k0sway-transaction.lock
flock 8
[ -e "$journal/id-$ID" ] || exit 0
if at begun; then begin; else carry_on; fi
if at swapping; then go_forward; fi
if at restoring; then go_back; fi
