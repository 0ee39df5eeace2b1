#!/bin/sh
# Usage: test.sh [VITEST_ARGUMENT]...
# Runs the unit tests, and the scenarios on the stand-in.
set -eu
cd "$(dirname "$0")/.."

sh tools/prepare.sh sshd:openssh-server zsh:zsh fish:fish age:age openssl:openssl ps:procps kubectl:kubernetes-client
unset K0SWAY_TEST_K0S K0SWAY_TEST_K0S_OLD
K0SWAY_TEST_RELEASE=$(sh tools/build-release.sh)
export K0SWAY_TEST_RELEASE
[ $# -eq 0 ] || exec npx vitest run "$@"

# The scenarios spend a third of their time waiting, which the unit tests use.
report=$(mktemp)
trap 'rm -f "$report"' EXIT
npx vitest run --project unit >"$report" 2>&1 &
unit=$!
status=0
npx vitest run --project e2e || status=$?
wait $unit || status=$?
cat "$report"
exit $status
