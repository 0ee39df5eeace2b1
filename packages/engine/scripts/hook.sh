# shellcheck shell=sh
# Runs one of the operator's commands as they wrote it. It comes from a variable, so it is on no command line.
. ./lib/environment.sh

export_environment
if command -v bash >/dev/null 2>&1; then shell=bash; else shell='sh'; fi
# shellcheck disable=SC2016
printf %s "$COMMAND" | "$shell" -c 'command=$(cat) && eval "$command" </dev/null'
