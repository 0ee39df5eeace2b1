# shellcheck shell=sh
# Holds the cluster lock for as long as heartbeats arrive. The kernel frees it when this process ends.
. ./lib/common.sh

lock=/run/k0sway.lock
k0sctl_locks='/run/lock/k0sctl /tmp/k0sctl.lock'

exec 9>>$lock
if ! flock -n 9; then echo "busy $(cat $lock)" && exit 0; fi

# Ours are marked, and none of ours can be live now that we hold the lock.
for file in $k0sctl_locks; do
  [ -f "$file" ] && [ ! -L "$file" ] && [ $(($(date +%s) - $(stat -c %Y "$file"))) -le 30 ] || continue
  grep -q '^k0sway' "$file" || { echo "busy k0sctl ($(head -c 200 "$file"))" && exit 0; }
done

previous=$(cat $lock)
printf %s "$HOLDER" >$lock
# shellcheck disable=SC2086
trap 'rm -f $k0sctl_locks; printf ", released" >>$lock' EXIT
trap exit HUP PIPE TERM
for file in $k0sctl_locks; do
  # Anyone can write in these directories, so a file is only ever created anew.
  rm -f "$file" && (set -C && printf %s "k0sway $HOLDER" >"$file") 2>/dev/null
done
echo "held $previous"
# shellcheck disable=SC2086
while while_held "$SILENCE" 9>&-; do touch -c $k0sctl_locks; done
