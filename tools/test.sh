#!/bin/sh
# Usage: test.sh [VITEST_ARGUMENT]...
# Runs the unit tests, and then the scenarios on the stand-in.
set -eu
cd "$(dirname "$0")/.."

sh tools/prepare.sh sshd:openssh-server zsh:zsh fish:fish age:age openssl:openssl ps:procps kubectl:kubernetes-client
unset K0SWAY_TEST_K0S K0SWAY_TEST_K0S_OLD
K0SWAY_TEST_RELEASE=$(sh tools/build-release.sh)
export K0SWAY_TEST_RELEASE
exec npx vitest run "$@"
