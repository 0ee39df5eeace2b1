#!/bin/sh
# Usage: install.sh TARBALLS FOLDER
# Installs k0sway under FOLDER in each way that docs/packages.md gives, for apps/e2e/test/packages.test.ts.
# The git installs are of the last commit.
set -eu
tarballs=$(realpath "$1")
url=git+file://$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
mkdir -p "$2"
cd "$2"

# The test reads from the logs what the registry was asked for.
export npm_config_logs_dir="$PWD/logs" npm_config_logs_max=100 npm_config_prefer_offline=true

in_new_project() (
  mkdir "$1"
  cd "$1"
  shift
  echo '{ "private": true, "type": "module" }' >package.json
  "$@"
)

npm install -g --prefix "$PWD/git-global" "$url"
in_new_project git-project npm install "$url"

# ssh2's optional native build would download Node's headers.
export npm_config_ignore_scripts=true
npm install -g --prefix "$PWD/tarballs-global" --@k0sway:registry=none "$tarballs"/*.tgz
in_new_project libraries npm install --@k0sway:registry=none "$tarballs"/k0sway-[!0-9]*.tgz
