#!/bin/sh
# Packs busybox as an image archive, under the names of k0s's pause images and one for tests' pods.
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
cat >"$work/manifest.json" <<'JSON'
[{
  "Config": "config.json",
  "Layers": ["layer.tar"],
  "RepoTags": [
    "sandbox.local/busybox:1",
    "quay.io/k0sproject/pause:3.10.1",
    "quay.io/k0sproject/pause:3.10",
    "registry.k8s.io/pause:3.9"
  ]
}]
JSON
tar -C "$work" -cf pod-images.tar manifest.json config.json layer.tar
rm -r "$work"
