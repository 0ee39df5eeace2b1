# shellcheck shell=sh
# Brings one file to $STAGED and verifies it there. With $DESTINATION, it then takes its place.
# Exit 3: part of it is here already. 4: its digest is wrong. 5: the peer cannot be reached, or stalled.
. ./lib/digest.sh
. ./lib/network.sh
. ./lib/environment.sh

verified() { [ -n "$SHA256" ] && [ -f "$STAGED" ] && [ "$(hash_file "$STAGED")" = "$SHA256" ]; }

from_operator() {
  size=$(stat -c %s "$STAGED" 2>/dev/null) || size=0
  if [ "$size" -ge "$SIZE" ]; then rm -f "$STAGED" && size=0; fi
  if [ "$size" != "$OFFSET" ]; then echo "$size" && exit 3; fi
  cat >>"$STAGED" || discard 1
  # A cut connection looks like the end of the input. What came is kept for the next try.
  [ "$(stat -c %s "$STAGED")" = "$SIZE" ] || fail 'the transfer was cut short'
}

from_peer() {
  can_connect "$PEER" "$PEER_PORT" || exit 5
  # An upload that gave way may still be writing to the old file.
  rm -f "$STAGED"
  receive_from "$PEER" "$PEER_PORT" 900 >"$STAGED" &
  receiver=$!
  { await_stall && kill "$receiver"; } </dev/null >/dev/null 2>&1 &
  wait "$receiver"
  received=$?
  kill $! 2>/dev/null
  [ "$received" = 0 ] || discard 5
}

# Returns once less than half a megabyte a second arrives, as from a peer that has died.
await_stall() {
  before=0
  while sleep 10 && size=$(stat -c %s "$STAGED") && [ $((size - before)) -ge 5000000 ]; do before=$size; done
}

from_url() {
  export_environment
  for pause in 1 2 4 0; do
    download && return
    # A server that refuses the request, or a part of it, is asked once more for the whole.
    case $? in 8 | 22 | 33) rm -f "$STAGED" && { download || discard 1; } && return ;; 23) break ;; esac
    sleep $pause
  done
  discard 1
}

# The URL and the token stay off the command line.
download() {
  if has curl; then
    printf %s "$CURL_CONFIG" | curl -fsSL -C - --connect-timeout 15 -y 60 -Y 1024 -K - -o "$STAGED"
  elif [ -n "$PLAIN_URL" ] && has wget; then
    wget -q -c -T 60 -O "$STAGED" "$PLAIN_URL"
  else
    fail 'this download needs curl on the host'
  fi
}

discard() {
  rm -f "$STAGED"
  exit "$1"
}

make_parent "$STAGED" "$DIRECTORY_UMASK" || exit 1
for older in "${STAGED%-*}"-????????????; do [ "$older" = "$STAGED" ] || rm -f "$older"; done
if ! verified; then
  [ -n "$SHA256" ] || rm -f "$STAGED"
  "from_$SOURCE"
  if [ -n "$SHA256" ] && ! verified; then hash_file "$STAGED" && discard 4; fi
fi
[ -z "$OWNER" ] || chown "$OWNER" "$STAGED" || discard 1
chmod "$MODE" "$STAGED" || discard 1
if [ -n "$DESTINATION" ]; then
  [ ! -d "$DESTINATION" ] || { echo "$DESTINATION is a directory" >&2 && discard 1; }
  make_parent "$DESTINATION" "$DIRECTORY_UMASK" && mv -f "$STAGED" "$DESTINATION" || discard 1
  relabel "$DESTINATION"
  remember "$DESTINATION" "$SHA256"
fi
