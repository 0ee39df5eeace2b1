# shellcheck shell=sh
# Files that were somebody else's before we replaced them. Each is kept under its own path.
. ./lib/common.sh

originals=$state/originals

exists() { [ -e "$1" ] || [ -L "$1" ]; }

# Keeps each file of the list $ORIGINALS, with its owner and mode. The first copy is the original.
keep_originals() {
  eval "set -- $ORIGINALS"
  for file; do
    if ! exists "$file" || [ -d "$file" ] || exists "$originals$file"; then continue; fi
    mkdir -p "$originals${file%/*}" && cp -a "$file" "$state/original.$$" && flush "$state/original.$$" &&
      mv "$state/original.$$" "$originals$file" && flush_directories "$originals${file%/*}" ||
      { rm -f "$state/original.$$" && fail "$file was not replaced, because no copy of it could be kept"; }
  done
}

# put_back PATH...: those that have an original get it again.
put_back() {
  for file; do
    exists "$originals$file" || continue
    make_parent "$file" && cp -a "$originals$file" "$file.$$" && place "$file.$$" "$file" && rm -f "$originals$file" ||
      { rm -f "$file.$$" && fail "$originals$file could not be put back"; }
  done
}

put_all_back() {
  [ -d "$originals" ] || return 0
  (cd "$originals" && find . ! -type d) | while IFS= read -r kept; do put_back "${kept#.}"; done && rm -rf "$originals"
}
