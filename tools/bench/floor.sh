#!/bin/sh
# Usage, on a host: floor.sh FUNCTION [ARGUMENT]...
# The least that a host must do to install or upgrade k0s.
set -eu
k0s=/usr/local/bin/k0s

await() {
  tries=3000
  until "$@" >/dev/null 2>&1; do
    tries=$((tries - 1))
    [ $tries -gt 0 ] || { echo "Gave up waiting for: $*" >&2 && exit 1; }
    sleep 0.1
  done
}

# A tenth of kubectl's cost. The API server would indent its JSON for a client called curl.
get() {
  pki=/var/lib/k0s/pki
  curl -fsS -m 5 -A floor --cacert $pki/ca.crt --cert $pki/admin.crt --key $pki/admin.key "https://localhost:6443$1"
}

fetch() {
  curl -fsSo $k0s.new "$1"
  openssl dgst -sha256 $k0s.new | grep -q "$2"
  chmod +x $k0s.new
  mv $k0s.new $k0s
}

# Its input is k0s.yaml.
install() { mkdir -p /etc/k0s && cat >/etc/k0s/k0s.yaml && : >/root/token && $k0s install "$@"; }

# Its input is the join token, where there is one.
start() {
  cat >/root/token
  systemctl start "k0s$1"
  [ "$1" = worker ] || await get /readyz
}

token() { $k0s token create --role="$1"; }

restart() {
  systemctl restart "k0s$1"
  [ "$1" = worker ] || await get /readyz
}

has_ready() {
  nodes=$(get "/api/v1/nodes$1")
  [ "$(echo "$nodes" | grep -o '"type":"Ready","status":"True"' | wc -l)" = "$2" ] &&
    echo "$nodes" | grep -qF "\"kubeletVersion\":\"${3%+*}"
}

await_nodes() { await has_ready '' "$1" "$2"; }

drain() { $k0s kubectl drain --force --ignore-daemonsets --delete-emptydir-data "$1"; }

readmit() {
  await has_ready "/$1" 1 "$2"
  $k0s kubectl uncordon "$1"
}

"$@"
