# shellcheck shell=sh
# Removes the directory of a stack that has no objects left to its name.
. ./lib/common.sh

rm -f "$DATA_DIR/manifests/$STACK"/*.yaml
rmdir "$DATA_DIR/manifests/$STACK" 2>/dev/null
write_record
