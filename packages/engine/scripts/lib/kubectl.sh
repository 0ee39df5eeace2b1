# shellcheck shell=sh

. ./lib/common.sh

# The discovery cache is turned off, so that a read leaves nothing behind in root's home.
kubectl_as() {
  credentials=$1
  shift
  "$BINARY" kubectl --kubeconfig "$credentials" --cache-dir= "$@"
}

kubectl() { kubectl_as "$DATA_DIR/pki/admin.conf" "$@"; }

# read_api KUBECONFIG PATH SECONDS [CERTIFICATE KEY]. curl starts much faster than k0s, which tells in probes and
# waits. Unless the server answered, or plainly did not, kubectl has the last word.
read_api() {
  server='' certificate=${4:-} private_key=${5:-}
  while read -r field entry; do
    case $field in server:) server=$entry ;; client-certificate:) certificate=$entry ;; client-key:) private_key=$entry ;; esac
  done <"$1"
  if [ -f "$certificate" ] && has curl; then
    curl -q -fsS -g --noproxy '*' -m "$3" --cacert "$DATA_DIR/pki/ca.crt" --cert "$certificate" --key "$private_key" "$server$2"
    case $? in 0) return 0 ;; 7 | 22 | 28) return 1 ;; esac
  fi
  kubectl_as "$1" --request-timeout="$3s" get --raw "$2"
}

api_get() { read_api "$DATA_DIR/pki/admin.conf" "$1" "$2" "$DATA_DIR/pki/admin.crt" "$DATA_DIR/pki/admin.key"; }

api_ready() { api_get /readyz 5 >/dev/null 2>&1; }

# etcd_client URL WORDS...: kubectl is the one HTTPS client that every controller has.
etcd_client() {
  kubectl_as /dev/null --request-timeout=3s \
    --certificate-authority "$DATA_DIR/pki/etcd/ca.crt" \
    --client-certificate "$DATA_DIR/pki/etcd/peer.crt" --client-key "$DATA_DIR/pki/etcd/peer.key" \
    --server "$@"
}
