#!/bin/sh
# Usage: lint.sh TARBALLS
set -eu

for tarball in "$1"/*.tgz; do
  npx publint --strict "$tarball"
  npx attw --profile esm-only --no-definitely-typed --format ascii "$tarball"
done
