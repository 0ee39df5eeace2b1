# shellcheck shell=sh
# Unpacks the backup on standard input into an empty controller. A restore that fails leaves it empty again.
. ./lib/common.sh

make_parent "$DATA_DIR/pki" || exit 1
[ -z "$SQLITE" ] || { [ ! -e "$SQLITE" ] && make_parent "${SQLITE%/*}"; } || fail "$SQLITE is there already"
if (umask 022 && "$BINARY" restore - --data-dir "$DATA_DIR" --config-out - >/dev/null); then
  # k0s only logs a copy that has failed.
  [ -z "$SQLITE" ] || [ "$(stat -c %s "$SQLITE")" = "$DATASTORE_BYTES" ] && sync && exit 0
  echo "k0s did not write $SQLITE whole" >&2
fi
rm -f "$SQLITE"
rm -rf "${DATA_DIR:?}/etcd" "$DATA_DIR/db" "$DATA_DIR/pki"
exit 1
