# shellcheck shell=sh
# Has the binary that is about to run say its version and judge its configuration, which comes on standard input.
. ./lib/common.sh

version=$(timeout 60 "$BINARY" version 2>&1 </dev/null) || problem=binary
[ -z "$VERSION" ] || [ "$version" = "$VERSION" ] || problem=binary
section version && printf %s "$version"
if [ -z "${problem:-}" ] && [ -n "$VALIDATE" ]; then
  eval "set -- $VALIDATE"
  section validation
  timeout 60 "$BINARY" "$@" 2>&1 || problem=config
fi
[ -n "${problem:-}" ] || exit 0
section problem && printf %s "$problem"
[ "$problem" != binary ] || [ -z "$STAGED" ] || rm -f "$STAGED"
