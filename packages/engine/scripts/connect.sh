# shellcheck shell=sh
# Prints each "ADDRESS PORT" of the list $TARGETS that cannot be reached.
. ./lib/network.sh

eval "set -- $TARGETS"
for target; do
  {
    can_connect "${target% *}" "${target#* }"
    [ $? != 1 ] || echo "$target"
  } &
done
wait
