# shellcheck shell=sh
# Takes away files that have left the cluster file, and puts back those that they had replaced.
. ./lib/originals.sh
. ./lib/service.sh

eval "set -- $REMOVED"
rm -f "$@" || exit 1
eval "set -- $RESTORED"
put_back "$@"
reload_units
write_record
