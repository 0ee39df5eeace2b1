#!/bin/sh
# Usage: prepare.sh [PROGRAM:DEBIAN_PACKAGE]...
# Readies a fresh clone: what container hosts need and the named programs, the npm packages, and a build.
set -eu
cd "$(dirname "$0")/.."

sh tools/install-programs.sh "$@"
if [ ! -d node_modules ]; then
  npm ci --no-audit --no-fund
elif [ -n "$(find package-lock.json -newer node_modules/.package-lock.json)" ]; then
  npm install --no-save --no-audit --no-fund
fi
npm run --silent build
