# shellcheck shell=sh
# $PATCHES lists pairs: a node and its merge patch. Nodes that have moved since they were read, or gone, are named.
. ./lib/kubectl.sh

patch_node() {
  write_api PATCH "/api/v1/nodes/$1" application/merge-patch+json "$2" patch node "$1" --type=merge --patch-file /dev/stdin
}

eval "set -- $PATCHES"
while [ $# -gt 0 ]; do
  if ! problem=$(patch_node "$1" "$2" 2>&1 >/dev/null); then
    case $problem in *Conflict* | *NotFound*) section "stale $1" ;; *) fail "$problem" ;; esac
  fi
  shift 2
done
