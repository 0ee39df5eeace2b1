# shellcheck shell=sh

. ./lib/common.sh

# The discovery cache is turned off, so that a read leaves nothing behind in root's home.
kubectl_as() {
  credentials=$1
  shift
  "$BINARY" kubectl --kubeconfig "$credentials" --cache-dir= "$@"
}

kubectl() { kubectl_as "$DATA_DIR/pki/admin.conf" "$@"; }

# curl_api KUBECONFIG PATH CURL_ARGUMENT...: curl starts much faster than k0s, which tells in probes and rollouts.
# The admin's kubeconfig holds its key inline, and the same key lies beside it.
curl_api() {
  server='' certificate='' private_key=''
  [ "$1" != "$DATA_DIR/pki/admin.conf" ] || certificate=$DATA_DIR/pki/admin.crt private_key=$DATA_DIR/pki/admin.key
  while read -r field entry; do
    case $field in server:) server=$entry ;; client-certificate:) certificate=$entry ;; client-key:) private_key=$entry ;; esac
  done <"$1"
  # Newer workers keep the CA only in k0s's run directory.
  authority=$DATA_DIR/pki/ca.crt
  [ -f "$authority" ] || authority=/run/k0s/kubelet/ca.crt
  [ -f "$certificate" ] && [ -f "$authority" ] && has curl || return 1
  url=$server$2
  shift 2
  # The API server indents its JSON for a client that calls itself curl, and our checks match it as text.
  curl -q -fsS -g --noproxy '*' -A k0sway --cacert "$authority" --cert "$certificate" --key "$private_key" "$@" "$url"
}

# read_api KUBECONFIG PATH SECONDS. Unless the server answered curl, or plainly did not, kubectl has the last word.
# It also waits out a 429, which is what a server answers while it fills its cache of a kind.
read_api() {
  { complaint=$(curl_api "$1" "$2" -m "$3" 2>&1 >&3); } 3>&1
  case $?:$complaint in
    0:*) return 0 ;;
    22:*429*) ;;
    7:* | 22:* | 28:*) printf '%s\n' "$complaint" >&2 && return 1 ;;
  esac
  kubectl_as "$1" --request-timeout="$3s" get --raw "$2"
}

# write_api METHOD PATH TYPE BODY WORDS...: where curl fails, kubectl tries with those words, and says why.
write_api() {
  printf %s "$4" | curl_api "$DATA_DIR/pki/admin.conf" "$2" -m 20 -X "$1" -H "Content-Type: $3" --data-binary @- \
    2>/dev/null && return
  body=$4
  shift 4
  printf %s "$body" | kubectl --request-timeout=20s "$@"
}

api_get() { read_api "$DATA_DIR/pki/admin.conf" "$1" "$2"; }

api_ready() { api_get /readyz 5 >/dev/null 2>&1; }

# etcd_client URL WORDS...: kubectl is the one HTTPS client that every controller has.
etcd_client() {
  kubectl_as /dev/null --request-timeout=3s \
    --certificate-authority "$DATA_DIR/pki/etcd/ca.crt" \
    --client-certificate "$DATA_DIR/pki/etcd/peer.crt" --client-key "$DATA_DIR/pki/etcd/peer.key" \
    --server "$@"
}
