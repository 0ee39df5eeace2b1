# shellcheck shell=sh

# A module that is built in need not show in /sys/module.
has_module() {
  module=$(echo "$1" | tr - _)
  case $module in
    overlay) grep -qw overlay /proc/filesystems && return ;;
    br_netfilter) [ -d /proc/sys/net/bridge ] && return ;;
  esac
  [ -d "/sys/module/$module" ] || { tr - _ <"/lib/modules/$(uname -r)/modules.builtin" | grep -q "/$module\.ko"; } 2>/dev/null
}
