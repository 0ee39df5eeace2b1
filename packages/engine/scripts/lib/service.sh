# shellcheck shell=sh
# One vocabulary for systemd and OpenRC. It acts on $SERVICE.
. ./lib/common.sh

if [ -d /run/systemd/system ]; then init=systemd; elif has rc-service; then init=openrc; else init=; fi

# Sets `unit`.
locate_unit() {
  if [ "$init" = openrc ]; then unit=/etc/init.d/$SERVICE; else unit=/etc/systemd/system/$SERVICE.service; fi
}

# Sets `pid`, to nothing when there is no main process.
find_process() {
  pid=
  if [ "$init" = systemd ]; then
    pid=$(timeout 10 systemctl show -p MainPID "$SERVICE") || fail 'systemd does not answer'
    pid=${pid#*=}
  elif [ -e "/run/openrc/started/$SERVICE" ]; then
    pid=$(cat "/run/openrc/options/$SERVICE/child_pid" 2>/dev/null)
  fi
  alive || pid=
}

alive() { [ -n "$pid" ] && [ -e "/proc/$pid/exe" ]; }

reload_units() { [ "$init" != systemd ] || systemctl daemon-reload; }

unit_is_loaded() { [ "$init" != systemd ] || [ "$(systemctl show -p NeedDaemonReload "$SERVICE")" = NeedDaemonReload=no ]; }

enable_service() {
  if [ "$init" = systemd ]; then systemctl -q enable "$SERVICE"; else rc-update -q add "$SERVICE" default; fi
}

# Descriptor 8 is the transaction's lock, which OpenRC's daemons would inherit.
start_service() {
  if [ "$init" = systemd ]; then
    systemctl reset-failed "$SERVICE" 2>/dev/null
    systemctl start "$SERVICE"
  else
    rc-service -q "$SERVICE" start </dev/null >/dev/null 8>&-
  fi
}

stop_service() {
  if [ "$init" = systemd ]; then
    systemctl stop "$SERVICE"
  else
    rc-service -q "$SERVICE" stop </dev/null >/dev/null 8>&- || rc-service -q "$SERVICE" zap
  fi
}

# install_unit: writes the unit with $BINARY and the list $INSTALL_ARGUMENTS.
install_unit() {
  locate_unit
  eval "set -- $INSTALL_ARGUMENTS"
  [ ! -f "$unit" ] || set -- "$@" --force
  (umask 022 && "$BINARY" install "$@" >&2) && flush "$unit"
}

# The copy shows later whether somebody has edited the unit.
keep_unit() { locate_unit && cp "$unit" "$state/unit.$$" && place "$state/unit.$$" "$state/unit"; }

# Sets `log`, less its suffix. Under OpenRC, k0s names its log files after the binary, with any link resolved.
locate_log() {
  log=$(sed -n 's/^command=//p' /etc/init.d/k0scontroller /etc/init.d/k0sworker 2>/dev/null | head -n 1)
  log=$(readlink -f "$log") || log=
  log=/var/log/${log##*/}
  [ -e "$log.log" ] || log=/var/log/k0s
}

service_log() {
  if [ "$init" = systemd ]; then
    journalctl -q --no-pager -o cat -n "$1" -u "$SERVICE"
  else
    locate_log
    tail -q -n "$1" "$log.log" "$log.err"
  fi 2>/dev/null
}
