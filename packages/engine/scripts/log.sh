# shellcheck shell=sh
# The log of k0s, in whichever role it ran.
. ./lib/service.sh

if [ -n "$FOLLOW" ]; then set -- -f; else set --; fi
if [ "$init" = systemd ]; then
  set -- journalctl -q --no-pager -o cat -n "$LINES_WANTED" -u k0scontroller -u k0sworker "$@"
else
  set -- tail -q -n "$LINES_WANTED" "$@"
  locate_log
  for file in "$log.log" "$log.err"; do [ ! -e "$file" ] || set -- "$@" "$file"; done
fi
if [ -z "$FOLLOW" ]; then exec "$@" </dev/null; fi

# A quiet log would never notice that its reader has gone. Our input ends when it has.
exec 3<&0
"$@" </dev/null &
follower=$!
{ cat >/dev/null && kill "$follower"; } <&3 >/dev/null 2>&1 &
wait "$follower"
