# shellcheck shell=sh
. ./lib/kubectl.sh

api_get "$API_PATH" 30
