#!/bin/sh
# The root's `prepare` script. To install a git URL, npm clones it, runs this, and keeps the root's `files`.
# It builds the CLI and puts all that the CLI needs in apps/cli/node_modules, so that no registry is asked for ours.
set -eu

# Only npm's own clone: in a checkout, those copies would hide the workspace's packages.
case ${PWD##*/} in git-clone*) ;; *) exit 0 ;; esac

# With -g, npm first links the destination to this clone, and would then unpack into the clone and delete it.
destination=${npm_config_global_prefix:?}/lib/node_modules/${npm_package_name:?}
if [ "$(realpath "$destination" 2>/dev/null)" = "$(pwd -P)" ]; then
  rm "$destination"
  mkdir "$destination"
fi

# With -g, npm also runs this twice.
[ ! -d dist ] || exit 0

unset npm_config_global npm_config_location
export npm_config_audit=false npm_config_ignore_scripts=true
[ -d node_modules ] || npm ci --include=dev
npm run pack
rm dist/k0sway-[0-9]*.tgz
npm install --prefix apps/cli --no-save --omit=dev --@k0sway:registry=none ./dist/*.tgz
