# shellcheck shell=sh
# Brings the record up to date, and tidies what needs no restart.
. ./lib/digest.sh
. ./lib/service.sh

write_record || exit 1
locate_unit
[ -f "$state/unit" ] || [ ! -f "$unit" ] || keep_unit || exit 1
remember "$BINARY" "$SHA256"
[ -z "$PLACEHOLDER" ] || write_file "$TOKEN" "$PLACEHOLDER" || exit 1
[ -z "${TEXTS:=}" ] || { write_texts && reload_units; } || exit 1
[ -z "$ENABLE" ] || enable_service
