# shellcheck shell=sh
# kubectl with the operator's own arguments. It ends without waiting for the end of its input.
. ./lib/kubectl.sh

eval "set -- $ARGUMENTS"
kubectl "$@"
