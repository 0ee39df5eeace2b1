#!/bin/sh
# Usage: lint.sh TARBALLS
# Runs publint and arethetypeswrong on each tarball in the folder.
set -eu

for tarball in "$1"/*.tgz; do
  npx publint --strict "$tarball"
  npx attw --profile esm-only --no-definitely-typed --format table-flipped --no-summary --no-emoji "$tarball"
done
