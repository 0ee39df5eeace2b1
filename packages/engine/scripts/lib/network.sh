# shellcheck shell=sh
# TCP with whatever the host has. A function returns 3 when it has nothing that will do.
. ./lib/common.sh

is_held() { grep -qs "$(printf ':%04X 0*:0000 0A ' "$1")" /proc/net/tcp /proc/net/tcp6; }

# listen ADDRESS PORT SECONDS COMMAND...: answers each connection with the command's output, in the background.
listeners=
listen() {
  address=$1 port=$2 seconds=$3
  shift 3
  if has systemd-socket-activate; then
    case $address in *:*) address="[$address]" ;; esac
    set -- systemd-socket-activate --accept --inetd -l "$address:$port" "$@"
  elif has busybox && busybox nc --help 2>&1 | grep -q -- '-lk'; then
    set -- busybox nc -lk -s "$address" -p "$port" -e "$@"
  else
    return 3
  fi
  timeout "$seconds" "$@" </dev/null >/dev/null 2>&1 &
  listeners="$listeners $!"
  # shellcheck disable=SC2064,SC2086 # The list is wanted as it stands now.
  trap "kill $listeners 2>/dev/null; wait" EXIT
  trap exit HUP PIPE TERM
  for _ in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do
    is_held "$port" && return 0
    sleep 0.05
  done
  return 3
}

# shellcheck disable=SC2016 # bash expands these.
can_connect() {
  if has bash; then
    timeout 3 bash -c ': <"/dev/tcp/$0/$1"' "$1" "$2" 2>/dev/null || return 1
  elif has nc; then
    nc -z -w 3 "$1" "$2" 2>/dev/null || return 1
  else
    return 3
  fi
}

# receive_from ADDRESS PORT SECONDS: takes the place of its shell, so that it can be ended by that id.
# shellcheck disable=SC2016
receive_from() {
  if has bash; then
    exec timeout "$3" bash -c 'exec cat <"/dev/tcp/$0/$1"' "$1" "$2"
  else
    exec timeout "$3" nc -w 10 "$1" "$2" </dev/null
  fi
}
