# shellcheck shell=sh
# Shows that the probe ran to its end.
. ./lib/common.sh

section end
