# shellcheck shell=sh
# The part of the probe that only `status` and `recover` need.
. ./lib/common.sh
. ./lib/kubectl.sh

section kubelet-certificate
sed -n '/BEGIN CERTIFICATE/,/END CERTIFICATE/p' "$DATA_DIR/kubelet/pki/kubelet-client-current.pem" 2>/dev/null
section backups && stat -c %Y "$state"/backups/*.tar.gz 2>/dev/null
if [ -d "$DATA_DIR/etcd/member" ]; then
  section etcd-written && stat -c %Y "$DATA_DIR"/etcd/member/wal/*.wal 2>/dev/null
  # It answers without a quorum.
  [ -z "${pid:-}" ] || { section etcd-status && echo '{}' | etcd_client https://127.0.0.1:2379 create --raw /v3/maintenance/status -f -; }
fi
