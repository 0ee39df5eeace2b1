# shellcheck shell=sh
. ./lib/common.sh
. ./lib/kubectl.sh

eval "set -- $ARGUMENTS"
# kubectl may open /dev/stdin, which it can only do with a pipe.
cat | kubectl_as "$DATA_DIR/$CREDENTIALS" "$@"
