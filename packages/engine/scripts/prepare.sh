# shellcheck shell=sh
# Installs k0s on a host where it is not serving, without starting it.
. ./lib/digest.sh
. ./lib/service.sh

write_record || exit 1
locate_unit
[ ! -f "$unit" ] || stop_service || exit 1
if [ -n "$STAGED" ]; then mv -f "$STAGED" "$BINARY" && relabel "$BINARY" || exit 1; fi
remember "$BINARY" "$SHA256"
eval "set -- $TEXTS"
while [ $# -gt 0 ]; do
  write_file "$1" "$2" || exit 1
  shift 2
done
install_unit && cp "$unit" "$state/unit"
