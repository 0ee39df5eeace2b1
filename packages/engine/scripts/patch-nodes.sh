# shellcheck shell=sh
# $PATCHES lists pairs: a node and its merge patch. Nodes that have moved since they were read, or gone, are named.
. ./lib/kubectl.sh

# Where curl fails, kubectl tries again, and says why in words.
patch_node() {
  printf %s "$2" | curl_api "$DATA_DIR/pki/admin.conf" "/api/v1/nodes/$1" -m 20 -X PATCH \
    -H 'Content-Type: application/merge-patch+json' --data-binary @- 2>/dev/null && return
  printf %s "$2" | kubectl --request-timeout=20s patch node "$1" --type=merge --patch-file /dev/stdin
}

eval "set -- $PATCHES"
while [ $# -gt 0 ]; do
  if ! problem=$(patch_node "$1" "$2" 2>&1 >/dev/null); then
    case $problem in *Conflict* | *NotFound*) section "stale $1" ;; *) fail "$problem" ;; esac
  fi
  shift 2
done
