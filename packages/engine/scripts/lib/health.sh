# shellcheck shell=sh
# Healthy means one unchanged process that stays ready through a settling time: an active service proves nothing.
# $CHECKS holds any of: api, joined, kubelet, booted, ready.
. ./lib/service.sh
. ./lib/kubectl.sh

# kubelet.conf names one server, which a kubelet behind the node's own balancer, or on a controller, does not need.
as_node() {
  for way in /run/k0s/nllb/kubeconfig.yaml /run/k0s/kubelet-direct.conf "$DATA_DIR/kubelet.conf"; do
    [ -f "$way" ] && read_api "$way" "$1" 5 2>/dev/null && return
  done
  return 1
}

# Sets `renewed`. A node's status outlives its kubelet, but only a live kubelet renews the lease.
read_lease() {
  renewed=$(as_node "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/$NODE") || renewed=
  renewed=${renewed##*\"renewTime\":\"}
  renewed=${renewed%%\"*}
}

note_lease() {
  stale_lease=
  case $CHECKS in *kubelet*) read_lease && stale_lease=$renewed ;; esac
}

# shellcheck disable=SC2034 # A transaction reads `api_answered`.
check_api() { [ -f "$DATA_DIR/pki/admin.conf" ] && api_ready && api_answered=1; }

check_joined() { [ -s "$DATA_DIR/kubelet.conf" ]; }

check_kubelet() {
  read_lease
  [ -n "$stale_lease" ] || stale_lease=$renewed
  [ -n "$renewed" ] && [ "$renewed" != "$stale_lease" ] && node_has_version
}

# After a reboot the lease may have been renewed before we look, and the next renewal is ten seconds away.
check_booted() {
  read -r boot_id </proc/sys/kernel/random/boot_id
  node_has_version && case $node in *"\"bootID\":\"$boot_id\""*) ;; *) return 1 ;; esac
}

# Sets `node`.
node_has_version() {
  node=$(as_node "/api/v1/nodes/$NODE")
  case $node in *\"kubeletVersion\":\""${VERSION%%[+-]*}"[\"+-]*) ;; *) return 1 ;; esac
}

check_ready() { case $node in *'"type":"Ready","status":"True"'*) ;; *) return 1 ;; esac }

pass_checks() {
  for check in $CHECKS; do
    "check_$check" && continue
    case $check in
      api) problem='its API server was not ready' ;;
      joined) problem='it had not joined the cluster' ;;
      kubelet | booted) problem='its kubelet had not reported to the cluster' ;;
      ready) problem='its node was not Ready' ;;
    esac
    return 1
  done
}

# Sets `problem` when it fails.
await_health() {
  tick
  deadline=$((now + TIMEOUT))
  problem='it had not started'
  find_process
  [ -n "$pid" ] || { sleep 1 && find_process; }
  while alive; do
    if pass_checks; then
      [ "$SETTLE" != 0 ] || return 0
      sleep "$SETTLE" &
      runs_version
      is_version=$?
      wait $!
      [ $is_version = 0 ] && alive && pass_checks && return 0
    fi
    tick
    if [ "$now" -ge "$deadline" ]; then problem="after $TIMEOUT s $problem" && return 1; fi
    sleep 0.1
  done
  problem='the k0s process exited'
  return 1
}

runs_version() {
  problem="its process did not report $VERSION"
  [ "$("/proc/$pid/exe" version 2>/dev/null)" = "$VERSION" ]
}

report_problem() {
  section problem && printf %s "$problem"
  section log && service_log 200
}
