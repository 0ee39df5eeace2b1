#!/bin/sh
# Builds k0sway's last release from this clone's history, once, and prints its folder.
# A clone without that commit prints nothing, and the scenarios that need the release are skipped.
set -eu
cd "$(dirname "$0")/.."

commit=a75f7be
folder=${XDG_CACHE_HOME:-$HOME/.cache}/k0sway-tests/release-$commit

git cat-file -e "$commit^{commit}" 2>/dev/null || exit 0
if [ ! -e "$folder/built" ]; then
  rm -rf "$folder"
  mkdir -p "$folder"
  git archive $commit | tar -x -C "$folder"
  (cd "$folder" && npm ci --ignore-scripts --no-audit --no-fund && npm run --silent build && : >built) >&2
fi
echo "$folder"
