# shellcheck shell=sh
# Unpacks the backup on standard input into an empty controller. A restore that fails leaves it empty again.
. ./lib/common.sh

make_parent "$DATA_DIR/pki" || exit 1
(umask 022 && "$BINARY" restore - --data-dir "$DATA_DIR" --config-out - >/dev/null) && exit 0
rm -rf "${DATA_DIR:?}/etcd" "$DATA_DIR/db" "$DATA_DIR/pki"
exit 1
