# shellcheck shell=sh
. ./lib/common.sh
. ./lib/kubectl.sh

ask() {
  section "api $1"
  case $1 in
    /*) api_get "$1" 30 ;;
    members) ask_etcd 2>/dev/null || timeout 20 "$BINARY" etcd member-list --data-dir "$DATA_DIR" ;;
    objects) printf %s "$OBJECTS" | kubectl --request-timeout=30s get -f - --ignore-not-found -o json ;;
    # Of several kinds, kubectl prints those that it could list even as it fails.
    *) listed=$(kubectl --request-timeout=30s get "$1" -A -l k0s.k0sproject.io/stack -o json) && printf '%s\n' "$listed" ;;
  esac 2>&1 || echo "error: the query ended with status $?"
}

# etcd's HTTP gateway answers in a fifth of the time that k0s takes to start, but it can be turned off.
ask_etcd() {
  pki=$DATA_DIR/pki/etcd
  curl -q -fsS --noproxy '*' -m 3 --cacert "$pki/ca.crt" --cert "$pki/peer.crt" --key "$pki/peer.key" \
    -d '{"linearizable":true}' https://127.0.0.1:2379/v3/cluster/member/list
}

# Asks everything at once. The pipes keep the answers apart, with no temporary file.
ask_all() {
  [ $# -gt 0 ] || return 0
  ask "$1" | {
    shift
    ask_all "$@" </dev/null
    cat
  }
}

probe_cluster() {
  eval "set -- $QUERIES"
  [ ! -f "$DATA_DIR/etcd/member/snap/db" ] || set -- "$@" members
  # Each query is a process, so those that can only find nothing are left out.
  case ${arguments:-} in
    *--enable-dynamic-config*) set -- "$@" "$CONFIG_QUERY" "$SCHEMA_QUERY" "$CHARTS_QUERY" ;;
    *) if [ -n "$CHARTS_WANTED" ] || grep -qsi chartname "$CONFIG"; then set -- "$@" "$CHARTS_QUERY"; fi ;;
  esac
  case ${record:-} in *'"charts":{"'*) case " $* " in *" $CHARTS_QUERY "*) ;; *) set -- "$@" "$CHARTS_QUERY" ;; esac ;; esac
  case ${record:-} in *'"autopilot":true'*) set -- "$@" "$AUTOPILOT_QUERY" ;; esac
  # Objects of a stack that has left the file are of kinds that only the record still knows.
  case ${record:-} in *'"stackKinds":["'*)
    for kind in $(printf %s "${record:-}" | sed 's/.*"stackKinds":\[\([^]]*\)\].*/\1/; s/[",]/ /g'); do
      case " $* " in *[\ ,]"$kind"[\ ,]*) ;; *) set -- "$@" "$kind" ;; esac
    done
    ;;
  esac
  ask_all "$@"
}
