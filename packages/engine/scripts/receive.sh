# shellcheck shell=sh
# Brings one file to $STAGED and verifies it there. With $DESTINATION, it then takes its place.
# Exit 3: part of it is here already. 4: its digest is wrong. 5: the peer cannot be reached, or stalled.
. ./lib/digest.sh
. ./lib/network.sh
. ./lib/environment.sh

verified() { [ -n "$SHA256" ] && [ -f "$file" ] && [ "$(hash_file "$file")" = "$SHA256" ]; }

from_operator() {
  rm -f "$STAGED".*
  size=$(stat -c %s "$file" 2>/dev/null) || size=0
  if [ "$size" -ge "$SIZE" ]; then rm -f "$file" && size=0; fi
  if [ "$size" != "$OFFSET" ]; then echo "$size" && exit 3; fi
  cat >>"$file" || discard 1
  # A cut connection looks like the end of the input. What came is kept for the next try.
  [ "$(stat -c %s "$file")" = "$SIZE" ] || fail 'the transfer was cut short'
}

# An attempt that has lost its connection goes on, so each has a file of its own. A download's starts as the last one's.
work_apart() {
  file=$STAGED.$$
  for earlier in "$STAGED" "$STAGED".*; do
    [ "$SOURCE" != url ] || [ -z "$SHA256" ] || cp "$earlier" "$file" 2>/dev/null
    rm -f "$earlier"
  done
}

from_peer() {
  can_connect "$PEER" "$PEER_PORT" || exit 5
  work_apart
  receive_from "$PEER" "$PEER_PORT" 900 >"$file" &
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
  while sleep 10 && size=$(stat -c %s "$file") && [ $((size - before)) -ge 5000000 ]; do before=$size; done
}

from_url() {
  work_apart
  export_environment
  for pause in 1 2 4 0; do
    download && return
    # A server that refuses the request, or a part of it, is asked once more for the whole.
    case $? in 8 | 22 | 33) rm -f "$file" && { download || discard 1; } && return ;; 23) break ;; esac
    sleep $pause
  done
  discard 1
}

# The URL and the token stay off the command line.
download() {
  if has curl; then
    printf %s "$CURL_CONFIG" | curl -fsSL -C - --connect-timeout 15 -y 60 -Y 1024 -K - -o "$file"
  elif [ -n "$PLAIN_URL" ] && has wget; then
    wget -q -c -T 60 -O "$file" "$PLAIN_URL"
  else
    fail 'this download needs curl on the host'
  fi
}

discard() {
  rm -f "$file"
  exit "$1"
}

file=$STAGED
make_parent "$file" "$DIRECTORY_UMASK" || exit 1
for older in "${STAGED%-*}"-????????????*; do case $older in "$STAGED"*) ;; *) rm -f "$older" ;; esac done
if ! verified; then
  [ -n "$SHA256" ] || rm -f "$file"
  "from_$SOURCE"
  # The disk works while the processor hashes.
  flush "$file" &
  flushing=$!
  if [ -n "$SHA256" ] && ! verified; then hash_file "$file" && discard 4; fi
  wait "$flushing" || discard 1
fi
[ -z "$OWNER" ] || chown "$OWNER" "$file" || discard 1
chmod "$MODE" "$file" || discard 1
if [ -n "$DESTINATION" ]; then
  [ ! -d "$DESTINATION" ] || { echo "$DESTINATION is a directory" >&2 && discard 1; }
  make_parent "$DESTINATION" "$DIRECTORY_UMASK" && place "$file" "$DESTINATION" || discard 1
  remember "$DESTINATION" "$SHA256"
elif [ "$file" != "$STAGED" ]; then
  mv -f "$file" "$STAGED" || discard 1
fi
