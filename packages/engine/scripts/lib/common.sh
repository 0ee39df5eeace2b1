# shellcheck shell=sh
# Inputs arrive as upper-case variables. A list is one variable of quoted words, for `eval "set -- $LIST"`.
set -u
umask 077
unset KUBECONFIG
state=/var/lib/k0sway

# Starts a named part of the output. The boundary is random, so no file's content can imitate it.
section() { printf '\n%s %s\n' "$BOUNDARY" "$1"; }

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

# Seconds since boot, which a step of the clock cannot upset. It sets `now`, to spare a subshell.
tick() { IFS=. read -r now _ </proc/uptime; }

# Directories above a private file stay searchable by k0s's own users.
make_parent() {
  [ -d "${1%/*}/" ] || (
    first_new=${1%/*}
    while [ "$first_new" != "${first_new%/*}" ] && [ ! -d "${first_new%/*}/" ]; do first_new=${first_new%/*}; done
    umask "${2:-022}" && mkdir -p "${1%/*}" && relabel -R "$first_new"
  )
}

# Gives a file the SELinux label of its path, which a rename does not.
relabel() { if has restorecon; then restorecon "$@" 2>/dev/null || true; fi; }

# Without this, a power cut in the next half minute leaves a new file empty.
flush() { [ ! -f "$1" ] || sync "$1"; }

# Makes the names in these directories outlast a power cut. Not every file system can be asked to.
flush_directories() { sync "$@" 2>/dev/null || true; }

# place FILE PATH: after a power cut, the path holds what it held before, or the whole file.
place() { flush "$1" && mv -f "$1" "$2" && relabel "$2" && flush_directories "${2%/*}/"; }

# write_file PATH CONTENT: atomically, for root alone.
write_file() {
  make_parent "$1" || return 1
  if printf %s "$2" >"$1.$$" && place "$1.$$" "$1"; then return 0; fi
  rm -f "$1.$$"
  echo "could not write $1: is the disk full?" >&2
  return 1
}

# The list $TEXTS holds pairs: a path and its content.
write_texts() { eval "write_pairs $TEXTS"; }
write_pairs() {
  while [ $# -gt 0 ]; do
    write_file "$1" "$2" || return 1
    shift 2
  done
}

write_record() { write_file "$state/record.json" "$RECORD"; }

free_kibibytes() { df -Pk "$1" | { read -r _ && read -r _ _ _ kibibytes _ && echo "$kibibytes"; }; }

# has_room DIRECTORY PATH...: whether it can take a copy of those, and a tenth more.
has_room() {
  free=$(free_kibibytes "$1")
  shift
  needed=$(du -skH "$@" 2>/dev/null | { sum=0 && while read -r size _; do sum=$((sum + size)); done && echo $sum; })
  [ "${free:-0}" -ge $((needed + needed / 10)) ]
}

# Returns once standard input ends, or has been silent for $1 seconds.
while_held() { timeout "$1" sh -c 'read -r _'; }
