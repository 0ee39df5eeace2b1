# shellcheck shell=sh
# Listens on $PORTS for as long as the operator holds on, and never past the deadline. Serves $FILE, if any.
. ./lib/network.sh

# Through a descriptor, the file can still be served once it has been moved into place.
exec 7<"${FILE:-/dev/null}"
open=
for each in $PORTS; do
  if listen "$ADDRESS" "$each" "$SECONDS_OPEN" "$(command -v cat)" "/proc/$$/fd/7"; then open="$open $each"; fi
done
echo "listening$open"
while_held "$SECONDS_OPEN"
exit 0
