#!/bin/sh
# Undoes fill-disk.sh, and carries over what changed meanwhile.
set -eu
[ -e /run/sandbox/filled ] || exit 0
while read -r copy folder; do
  umount --lazy "$folder"
  rm -f "$copy/.filler"
  (cd "$folder" && find . -xdev -depth) | while read -r path; do
    [ -e "$copy/$path" ] || [ -L "$copy/$path" ] || rm -d "$folder/$path"
  done
  cp -au --remove-destination "$copy/." "$folder"
  umount --lazy "$copy"
done </run/sandbox/filled
rm /run/sandbox/filled
