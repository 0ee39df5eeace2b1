# shellcheck shell=sh
# Installs k0s on a host where it is not serving, without starting it.
. ./lib/digest.sh
. ./lib/originals.sh
. ./lib/service.sh

keep_originals
write_record || exit 1
locate_unit
[ ! -f "$unit" ] || stop_service || exit 1
if [ -n "$STAGED" ]; then place "$STAGED" "$BINARY" || exit 1; fi
remember "$BINARY" "$SHA256"
write_texts || exit 1
install_unit && keep_unit
