# shellcheck shell=sh
# Creates $OBJECT in the collection at $API_PATH, or without one deletes what is there.
. ./lib/kubectl.sh

if [ -n "$OBJECT" ]; then method=POST && set -- create -f -; else method=DELETE && set -- delete; fi
write_api $method "$API_PATH" application/json "$OBJECT" "$@" --raw "$API_PATH" >/dev/null
