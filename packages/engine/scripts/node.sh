# shellcheck shell=sh
# Brings the kernel, the firewall and our own services in line. With $UNDO it also puts the sysctls back.
. ./lib/firewall.sh
. ./lib/kernel.sh
. ./lib/originals.sh
. ./lib/service.sh

make_parent "$state/sysctls" || exit 1

eval "set -- $RETIRED"
for file; do
  case $file in /etc/systemd/system/k0sway-*) systemctl -q disable --now "${file##*/}" 2>/dev/null ;; esac
done
rm -f "$@"
eval "set -- $RESTORED"
put_back "$@"

for each in $MODULES; do has_module "$each" || modprobe "$each" || fail "the kernel module $each could not be loaded"; done

eval "set -- $SYSCTLS"
for setting; do
  file=/proc/sys/${setting%%=*}
  before=$(cat "$file") || fail "the kernel has no $file"
  [ "$(echo "$before" | tr '\t' ' ')" != "${setting#*=}" ] || continue
  grep -qs "^$file " "$state/sysctls" || echo "$file $before" >>"$state/sysctls"
  flush "$state/sysctls"
  printf '%s\n' "${setting#*=}" >"$file" || fail "$file could not be set"
done

close_firewall
open_firewall || fail "$FIREWALL did not take a rule"

reload_units
for each in $UNITS; do
  case " $RESTART " in *" $each "*) verb=restart ;; *) verb=start ;; esac
  systemctl -q enable "$each" && systemctl "$verb" "$each" || fail "$(journalctl -q -o cat -n 5 -u "$each")"
done

if [ -n "$UNDO" ] && [ -f "$state/sysctls" ]; then
  while read -r file before; do printf '%s\n' "$before" >"$file"; done <"$state/sysctls"
  rm -f "$state/sysctls"
fi
if [ -n "$RECORD" ]; then
  write_record
else
  put_all_back || exit 1
  rm -f "$state/record.json" "$state/digests" "$state/history"
  rmdir "$state" 2>/dev/null || true
  flush_directories /etc "${state%/*}"
fi
