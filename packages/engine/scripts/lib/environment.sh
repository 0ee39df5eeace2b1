# shellcheck shell=sh

# The host's `environment`, as a list of NAME=value, for proxies above all.
export_environment() {
  eval "set -- $EXPORTS"
  # shellcheck disable=SC2163
  for pair; do export "$pair"; done
}
