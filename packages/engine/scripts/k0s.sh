# shellcheck shell=sh
. ./lib/common.sh

eval "set -- $ARGUMENTS"
"$BINARY" "$@" --data-dir "$DATA_DIR"
