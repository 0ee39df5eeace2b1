#!/bin/sh
# Usage: fill-disk.sh FOLDER...
# The real disk is the machine's, so each folder moves to a file system of its own with no room left.
set -eu
for folder; do
  copy=$(mktemp -d -p /run/sandbox)
  mount -t tmpfs sandbox-disk "$copy"
  cp -ax "$folder/." "$copy"
  mount -o "remount,size=$(($(df -k --output=used "$copy" | tail -n 1) + 4))k" "$copy"
  head -c 4096 /dev/zero >"$copy/.filler"
  mount --bind "$copy" "$folder"
  echo "$copy $folder" >>/run/sandbox/filled
done
