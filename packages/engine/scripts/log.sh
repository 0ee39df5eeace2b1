# shellcheck shell=sh
. ./lib/service.sh

service_log "$LINES_WANTED"
exit 0
