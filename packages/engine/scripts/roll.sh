# shellcheck shell=sh
# The host's side of a rolling restart or reboot. $ACTION names one part of it.
. ./lib/service.sh

reboot_required() {
  [ -e /run/reboot-required ] || [ -e /run/reboot-needed ] && return 0
  has needs-restarting || return 1
  needs-restarting -r >/dev/null 2>&1
  [ $? = 1 ]
}

case $ACTION in
  required) ! reboot_required || section required ;;
  mark) write_file "$state/roll" "$MARK" ;;
  boot-id) cat /proc/sys/kernel/random/boot_id ;;
  reboot)
    # A moment later, so that this command can still report.
    if [ "$init" = systemd ]; then
      systemd-run -q /bin/sh -c 'sleep 0.5; systemctl reboot'
    else
      setsid /bin/sh -c 'sleep 0.5; openrc-shutdown -r now || reboot' </dev/null >/dev/null 2>&1 &
    fi
    ;;
esac
