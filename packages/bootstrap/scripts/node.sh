# shellcheck shell=sh
# The start of a machine's bootstrap script. The steps that are generated for it follow.
set -e
exec </dev/null
k0sway_sentinel=/run/cluster-api/bootstrap-success.complete
k0sway_step=start
rm -f "$k0sway_sentinel"
trap '[ -z "$k0sway_step" ] || { echo "k0s bootstrap failed at: $k0sway_step" >&2; exit 1; }' EXIT

k0sway_begin() { k0sway_step=$1; }

k0sway_fail() {
  echo "$1" >&2
  exit 1
}

# The user's commands share this shell, so that an exported proxy reaches the download.
k0sway_run() {
  eval "$1"
  k0sway_status=$?
  set -e
  return "$k0sway_status"
}

# The URL may hold a password, so curl reads it from standard input.
k0sway_http() {
  printf 'url = %s\n' "$2" |
    curl -fsSLg --retry 5 --retry-connrefused --connect-timeout 30 --speed-limit 1 --speed-time 60 -K - -o "$1"
}

k0sway_oci() { oras blob fetch --output "$1" "$2"; }

# Usage: k0sway_download PATH SHA256 http|oci SOURCE
k0sway_download() {
  mkdir -p "$(dirname "$1")"
  "k0sway_$3" "$1.part" "$4"
  k0sway_digest=$(sha256sum <"$1.part")
  if [ "${k0sway_digest%% *}" != "$2" ]; then
    rm -f "$1.part"
    k0sway_fail "The download has the SHA-256 ${k0sway_digest%% *}, where $2 is expected."
  fi
  chmod 755 "$1.part"
  mv "$1.part" "$1"
}

k0sway_has_openrc() { [ ! -d /run/systemd/system ] && command -v openrc-run >/dev/null; }

k0sway_write_private() {
  mkdir -p "$(dirname "$1")"
  (umask 077 && printf %s "$2" >"$1")
}

# k0s reports its status only once it has joined, and `k0s start` does not wait for that.
k0sway_await() {
  k0sway_deadline=$(($(date +%s) + 900))
  until timeout 20 "$@" >/dev/null 2>&1; do
    [ "$(date +%s)" -lt "$k0sway_deadline" ] || k0sway_fail "k0s is not up after 15 minutes. See its service's log."
    sleep 1
  done
}

k0sway_succeed() {
  mkdir -p "$(dirname "$k0sway_sentinel")"
  echo success >"$k0sway_sentinel"
  k0sway_step=
}
