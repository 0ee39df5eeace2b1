# shellcheck shell=sh
# Listens on $PORTS for as long as the operator holds on, and never past the deadline. Serves $FILE, if any.
. ./lib/network.sh

# Through a descriptor, the file can still be served once it has been moved into place.
exec 7<"${FILE:-/dev/null}"
# The probe waits for this lock, so that it never takes the listeners of a run that has just died for another program's.
exec 6>>/run/k0sway-listen.lock
flock -s 6
open=
for each in $PORTS; do
  if listen "$ADDRESS" "$each" "$SECONDS_OPEN" "$(command -v cat)" "/proc/$$/fd/7"; then open="$open $each"; fi
done
echo "listening$open"
while_held "$SECONDS_OPEN"
exit 0
