# shellcheck shell=sh
# Removes k0s. The record goes last, so that a reset that fails can be seen and repeated.
. ./lib/digest.sh
. ./lib/originals.sh
. ./lib/service.sh

# Mount points strictly below the two directories, the latest first.
mounts_below() {
  data=$(readlink -f "$DATA_DIR") kubelet=$(readlink -f "$KUBELET_ROOT_DIR")
  sed '1!G;h;$!d' /proc/mounts | while read -r _ point _; do
    # The kernel writes a space as \040, which is \0040 to printf.
    case $point in *\\*) point=$(printf %b "$(printf %s "$point" | sed 's/\\/\\0/g')") ;; esac
    case $point in
      "$kubelet" | "$data"/containerd | "$data"/containerd/*) [ "$1" = volumes ] || printf '%s\n' "$point" ;;
      "${data:-/nowhere}"/* | "${kubelet:-/nowhere}"/*) printf '%s\n' "$point" ;;
    esac
  done
}

# Older k0s deletes through a mounted volume, so it is shown none.
unmount() {
  mounts_below "$1" | while IFS= read -r point; do
    timeout 30 umount "$point" 2>/dev/null || umount -l "$point"
  done
  left=$(mounts_below "$1")
  [ -z "$left" ] || fail "nothing was deleted, because this is still mounted: $left"
}

run_k0s_reset() {
  # A configuration that k0s cannot read must not stand in the way of its removal.
  timeout 600 "$BINARY" reset "$@" --config "$CONFIG" >&2 || timeout 600 "$BINARY" reset "$@" >&2
}

# k0s removes a link, or a mount point, and not what lies behind it.
name_links() {
  section links
  for entry in "$DATA_DIR"/*; do
    if [ -L "$entry" ] || { [ "${entry##*/}" = etcd ] && mountpoint -q "$entry"; }; then readlink -f "$entry"; fi
  done
}

# A link to one of k0s's directories stays, and so needs a directory to lead to.
mend_link() { [ ! -L "$1" ] || (umask 022 && mkdir -p "$(readlink -f "$1")"); }

write_record 2>/dev/null
name_links
locate_unit
[ ! -f "$unit" ] || stop_service || exit 1
unmount volumes
if [ -x "$BINARY" ]; then
  eval "set -- $RESET_ARGUMENTS"
  run_k0s_reset "$@" || fail 'k0s reset failed'
elif [ -d "$DATA_DIR/bin" ]; then
  fail "$BINARY is missing, and it is needed to remove the pods and the data"
fi
mend_link "$DATA_DIR" && mend_link "$KUBELET_ROOT_DIR"
[ -z "$SQLITE" ] || rm -rf "$SQLITE" "$SQLITE-wal" "$SQLITE-shm" "$SQLITE".k0sway-* || exit 1
if [ -f "$unit" ]; then
  if [ "$init" = systemd ]; then systemctl -q disable "$SERVICE"; else rc-update -q del "$SERVICE" default; fi
  rm -f "$unit"
fi

eval "set -- $FILES"
rm -f "$@"
if grep -qs 'k0s_managed=true' /etc/k0s/containerd.toml; then rm -f /etc/k0s/containerd.toml; fi
rmdir "$unit.d" /etc/k0s/containerd.d /etc/k0s 2>/dev/null
reload_units
[ "$init" != systemd ] || systemctl reset-failed "$SERVICE" 2>/dev/null
if [ -n "$SHA256" ] && [ -f "$BINARY" ] && [ "$(digest_of "$BINARY")" = "$SHA256" ]; then rm -f "$BINARY"; fi
[ -n "$NEXT_RECORD" ] || rm -f "${BINARY%/*}/.${BINARY##*/}".k0sway-*
[ ! -f "$BINARY" ] || section binary-kept
put_all_back || exit 1

# Backups are the operator's data, and outlive the cluster.
rm -rf "$state/transaction" "$state/unit" "$state/digests" "$state/history" "$state/roll" "$state/record.json"
[ -z "$NEXT_RECORD" ] || write_file "$state/record.json" "$NEXT_RECORD" || exit 1
rmdir "$state/backups" "$state" 2>/dev/null
flush_directories /etc "${unit%/*}" "${BINARY%/*}" "${DATA_DIR%/*}/" "${state%/*}"
[ ! -d "$state/backups" ] || section backups-kept
