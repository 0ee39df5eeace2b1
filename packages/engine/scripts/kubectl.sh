# shellcheck shell=sh
. ./lib/common.sh
. ./lib/kubectl.sh

eval "set -- $ARGUMENTS"
kubectl_as "$DATA_DIR/$CREDENTIALS" "$@"
