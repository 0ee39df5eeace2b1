# shellcheck shell=sh

. ./lib/common.sh

# The discovery cache is turned off, so that a read leaves nothing behind in root's home.
kubectl_as() {
  credentials=$1
  shift
  "$BINARY" kubectl --kubeconfig "$credentials" --cache-dir= "$@"
}

kubectl() { kubectl_as "$DATA_DIR/pki/admin.conf" "$@"; }

# api_get PATH SECONDS. curl starts much faster than k0s, which tells in probes and waits. Unless the server
# answered, or plainly did not, kubectl has the last word.
api_get() {
  if has curl; then
    while read -r key server; do [ "$key" != server: ] || break; done <"$DATA_DIR/pki/admin.conf"
    curl -q -fsS -g --noproxy '*' -m "$2" --cacert "$DATA_DIR/pki/ca.crt" \
      --cert "$DATA_DIR/pki/admin.crt" --key "$DATA_DIR/pki/admin.key" "${server:-}$1"
    case $? in 0) return 0 ;; 7 | 22 | 28) return 1 ;; esac
  fi
  kubectl --request-timeout="$2s" get --raw "$1"
}

api_ready() { api_get /readyz 5 >/dev/null 2>&1; }

# etcd_client URL WORDS...: kubectl is the one HTTPS client that every controller has.
etcd_client() {
  kubectl_as /dev/null --request-timeout=3s \
    --certificate-authority "$DATA_DIR/pki/etcd/ca.crt" \
    --client-certificate "$DATA_DIR/pki/etcd/peer.crt" --client-key "$DATA_DIR/pki/etcd/peer.key" \
    --server "$@"
}
