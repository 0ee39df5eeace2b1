# shellcheck shell=sh
rm -f "$STAGED"
