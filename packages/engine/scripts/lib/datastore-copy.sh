# shellcheck shell=sh
# The copy of a sole controller's datastore, taken while k0s is stopped. $DATASTORE is etcd's member directory, or
# SQLite's file. The copy lies beside it, so that it goes back with no free space.
. ./lib/common.sh

copy=$DATASTORE.k0sway-old

# each_part COMMAND...: runs it on each part of the datastore.
each_part() {
  for part in "$DATASTORE" "$DATASTORE-wal" "$DATASTORE-shm"; do [ ! -e "$part" ] || "$@" "$part" || return 1; done
}

has_room_for_copy() { has_room "${DATASTORE%/*}" "$DATASTORE" "$DATASTORE-wal"; }

save_datastore() {
  rm -rf "$copy" && mkdir "$copy" && each_part cp -a -t "$copy" && sync && return
  rm -rf "$copy"
  return 1
}

# Under a name of its own, so that the next attempt's copy does not replace it.
keep_copy() {
  kept=$DATASTORE.k0sway-before-$ID
  mv "$copy" "$kept" || kept=$copy
  section datastore-copy && printf %s "$kept"
}

# What the copy replaces is kept. The copy goes only once all of it is back, so this can be repeated after a power cut.
rewind_datastore() {
  [ -d "$copy" ] || return 0
  replaced=$(mktemp -d "$DATASTORE.k0sway-replaced-XXXXXX") && each_part mv -t "$replaced" || return 1
  section replaced-datastore && printf %s "$replaced"
  cp -al "$copy"/* "${DATASTORE%/*}/" && sync && mv "$copy" "$replaced/spent" && sync && rm -rf "$replaced/spent"
}
