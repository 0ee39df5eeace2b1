# shellcheck shell=sh
. ./lib/common.sh

hash_file() {
  # openssl uses the processor's SHA instructions, and is about three times as fast.
  if has openssl; then sum=$(openssl dgst -sha256 -r <"$1"); else sum=$(sha256sum <"$1"); fi
  printf %s "${sum%% *}"
}

# No write leaves the change time as it was, so a file with a known stamp has a known digest.
stamp() { stat -L -c '%i %s %z' "$1"; }

digest_of() {
  wanted=$(stamp "$1") || return 1
  if [ -f "$state/digests" ]; then
    while read -r known known_stamp; do
      if [ "$known_stamp" = "$wanted" ]; then printf %s "$known" && return; fi
    done <"$state/digests"
  fi
  hash_file "$1"
}

# remember FILE DIGEST. Losing an entry costs only time.
remember() {
  [ -d "$state" ] && [ -n "$2" ] || return 0
  write_file "$state/digests" "$(tail -n 200 "$state/digests" 2>/dev/null)
$2 $(stamp "$1")
" 2>/dev/null || true
}
