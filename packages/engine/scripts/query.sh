# shellcheck shell=sh
# Several reads of the cluster in one round trip.
. ./lib/probe-cluster.sh

api_ready || fail 'the API server is not ready'
eval "set -- $QUERIES"
ask_all "$@"
