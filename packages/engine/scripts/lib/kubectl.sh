# shellcheck shell=sh

# The discovery cache is turned off, so that a read leaves nothing behind in root's home.
kubectl_as() {
  credentials=$1
  shift
  "$BINARY" kubectl --kubeconfig "$credentials" --cache-dir= "$@"
}

kubectl() { kubectl_as "$DATA_DIR/pki/admin.conf" "$@"; }

api_ready() { kubectl --request-timeout=5s get --raw /readyz >/dev/null 2>&1; }

# etcd_client URL WORDS...: kubectl is the one HTTPS client that every controller has.
etcd_client() {
  kubectl_as /dev/null --request-timeout=3s \
    --certificate-authority "$DATA_DIR/pki/etcd/ca.crt" \
    --client-certificate "$DATA_DIR/pki/etcd/peer.crt" --client-key "$DATA_DIR/pki/etcd/peer.key" \
    --server "$@"
}
