# shellcheck shell=sh
# Adds $ENTRY to the host's history, or without one prints it.
. ./lib/common.sh

if [ -z "$ENTRY" ]; then
  [ ! -f "$state/history" ] || cat "$state/history"
elif [ -n "$ALWAYS" ] || [ -f "$state/record.json" ]; then
  write_file "$state/history" "$(tail -n "$((KEEP - 1))" "$state/history" 2>/dev/null)
$ENTRY
"
fi
