# shellcheck shell=sh
# Makes a stack's directory hold the files named in $KEEP. The changed ones come on standard input, as calls of `put`.
. ./lib/common.sh

directory=$DATA_DIR/manifests/$STACK
staging=$DATA_DIR/.k0sway-stack

put() { printf %s "$2" >"$staging/$1" || fail "could not write $1: is the disk full?"; }

write_record || exit 1
make_parent "$directory" && mkdir -p "$directory" && rm -rf "$staging" && mkdir "$staging" || exit 1
trap 'rm -rf "$staging"' EXIT
calls=$(cat)
case $calls in *'# end') eval "$calls" ;; *) fail 'the transfer was cut short' ;; esac

# k0s waits a second after the last event, so it sees these as one change.
set -- "$staging"/*.yaml
[ ! -e "$1" ] || { sync "$@" && mv -f "$@" "$directory/"; } || exit 1
relabel -R "$directory"
set --
for file in "$directory"/*.yaml; do
  case /$KEEP/ in */"${file##*/}"/*) ;; *) set -- "$@" "$file" ;; esac
done
rm -f "$@"
flush_directories "$directory"

# An event makes k0s apply the stack again, which brings back deleted objects and prunes strays.
: >"$directory/k0sway-nudge.yaml" && rm -f "$directory/k0sway-nudge.yaml"
