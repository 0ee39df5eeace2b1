# shellcheck shell=sh
. ./lib/originals.sh

keep_originals
