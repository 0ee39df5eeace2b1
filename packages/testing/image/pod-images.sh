#!/bin/sh
# Packs busybox as image archives: one for tests' pods, and one under the names of k0s's pause images.
set -eu
work=$(mktemp -d)
mkdir -p "$work/root/bin" "$work/root/tmp"
cp /bin/busybox "$work/root/bin/"
for applet in $(busybox --list | grep -vx busybox); do ln -s busybox "$work/root/bin/$applet"; done
tar -C "$work/root" -cf "$work/layer.tar" bin tmp

cat >"$work/config.json" <<JSON
{
  "architecture": "$(dpkg --print-architecture)",
  "os": "linux",
  "config": { "Env": ["PATH=/bin"], "Cmd": ["sh", "-c", "trap exit TERM; sleep 2147483647 & wait"] },
  "rootfs": { "type": "layers", "diff_ids": ["sha256:$(sha256sum <"$work/layer.tar" | cut -d' ' -f1)"] }
}
JSON
pack() {
  archive=$1 && shift
  tags=$(printf '"%s",' "$@")
  echo "[{\"Config\": \"config.json\", \"Layers\": [\"layer.tar\"], \"RepoTags\": [${tags%,}]}]" >"$work/manifest.json"
  tar -C "$work" -cf "$archive" manifest.json config.json layer.tar
}
pack busybox.tar sandbox.local/busybox:1
pack pause.tar quay.io/k0sproject/pause:3.10.2-0 quay.io/k0sproject/pause:3.10.1 quay.io/k0sproject/pause:3.10 \
  registry.k8s.io/pause:3.9
rm -r "$work"
