# shellcheck shell=sh
# Takes a backup that stays on the controller. Older ones with its prefix go only once it is known to be whole.
. ./lib/common.sh

archive=$state/backups/$PREFIX-$(date -u +%Y%m%dT%H%M%SZ).tar.gz
mkdir -p "$state/backups" || exit 1
if ! "$BINARY" backup --data-dir "$DATA_DIR" --save-path - >"$archive.part" || ! gzip -t <"$archive.part"; then
  rm -f "$archive.part"
  fail 'k0s backup failed'
fi
place "$archive.part" "$archive" || exit 1
set -- "$state/backups/$PREFIX"-*.tar.gz
while [ $# -gt "$KEEP" ]; do rm -f "$1" && shift; done
printf %s "$archive"
