# shellcheck shell=sh
# Listens on $PORTS for as long as the operator holds on, and never past the deadline. Serves $FILE, if any.
. ./lib/network.sh

open=
for each in $PORTS; do
  if listen "$ADDRESS" "$each" "$SECONDS_OPEN" "$(command -v cat)" "${FILE:-/dev/null}"; then open="$open $each"; fi
done
echo "listening$open"
while_held "$SECONDS_OPEN"
exit 0
