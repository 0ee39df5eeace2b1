# shellcheck shell=sh
. ./lib/digest.sh
. ./lib/kubectl.sh
. ./lib/probe-machine.sh

probe_binary() {
  section paths && printf '%s\n' "$BINARY" "$DATA_DIR" "$CONFIG" "$TOKEN"
  [ -f "$BINARY" ] || return 0
  digest=$(digest_of "$BINARY")
  section binary && printf %s "$digest"
  # The record knows the version of a binary that it names.
  case ${record:-} in
    *"\"sha256\":\"$digest\",\"version\":"*) ;;
    *) section version && timeout 20 "$BINARY" version ;;
  esac
}

probe_service() {
  section service && printf %s "$SERVICE"
  show unit "$unit"
  show recorded-unit "$state/unit"
  show environment "/etc/systemd/system/$SERVICE.service.d/env.conf"
  show secrets "/etc/systemd/system/$SERVICE.service.d/secrets"
  show environment "/etc/conf.d/$SERVICE"
  for link in /etc/systemd/system/*.wants/"$SERVICE.service" /etc/runlevels/*/"$SERVICE"; do
    [ ! -L "$link" ] || section enabled
  done
  find_process
  [ -n "$pid" ] || return 0
  section pid && printf %s "$pid"
  show arguments "/proc/$pid/cmdline"
  show process-environment "/proc/$pid/environ"
  # shellcheck disable=SC3013 # dash, bash and busybox all have -ef.
  [ "/proc/$pid/exe" -ef "$BINARY" ] || { section running-version && timeout 20 "/proc/$pid/exe" version; }
}

# show_directory NAME PATH: its real path, and then its entries.
show_directory() { if [ -d "$2" ]; then section "$1" && (cd -P "$2" && pwd -P && ls -A); fi; }

probe_data() {
  show_directory data-directory "$DATA_DIR"
  show_directory kubelet-directory "$KUBELET_ROOT_DIR"
  show config "$CONFIG"
  show ca "$DATA_DIR/pki/ca.crt"
  [ ! -f "$DATA_DIR/etcd/member/snap/db" ] || section etcd-data
  section sqlite
  for file in "$DATA_DIR/db/state.db" "$SQLITE"; do [ ! -f "$file" ] || printf '%s\n' "$file"; done
  if [ -f "$DATA_DIR/kubelet.conf" ]; then
    section kubelet-config && grep -E '^ *(server|certificate-authority-data):' "$DATA_DIR/kubelet.conf"
  fi
  if [ -f "$TOKEN" ] && { read -r line || true; } <"$TOKEN"; then
    case $line in H4sI*) section token && hash_file "$TOKEN" ;; esac
  fi
  for file in /etc/k0s/containerd.d/*.toml /etc/k0s/containerd.d/.*.toml; do
    show "drop-in $file" "$file"
    show "original-drop-in $file" "$state/originals$file"
  done
}

probe_controller() {
  for name in admin.crt server.crt etcd/peer.crt etcd/ca.crt; do show "certificate $name" "$DATA_DIR/pki/$name"; done
  [ ! -x "$DATA_DIR/bin/etcd" ] || { section etcd-version && timeout 10 "$DATA_DIR/bin/etcd" --version; }
  if [ -d "$DATA_DIR/manifests" ]; then
    section stack-names && (cd "$DATA_DIR/manifests" && printf '%s\n' */)
    section stack-files && (cd "$DATA_DIR/manifests" && sha256sum -- */*.yaml)
  fi
  if [ -n "$pid" ] && api_ready; then section api-ready; else return 1; fi
}

# Each path of the list $FILES, by its position.
probe_files() {
  eval "set -- $FILES"
  position=0
  for file; do
    if [ -f "$file" ]; then
      section "file-$position" && digest_of "$file" && stat -L -c ' %a %U %u %G %g' "$file"
    fi
    position=$((position + 1))
  done
  [ ! -d "$state/originals" ] || { section originals && (cd "$state/originals" && find . ! -type d); }
}

probe_transaction() {
  for phase in begun swapping restoring; do
    [ ! -e "$state/transaction/at-$phase" ] || { section transaction && printf %s $phase; }
  done
}
