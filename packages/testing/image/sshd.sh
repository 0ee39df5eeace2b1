#!/bin/sh
# With added latency, a proxy takes port 22 and sshd moves behind it.
set -eu
latency=$(cat /etc/sandbox/latency-ms)
[ "$latency" != 0 ] || exec /usr/sbin/sshd -D
/usr/bin/setpriv --pdeathsig KILL /usr/lib/sandbox/node /usr/lib/sandbox/latency.mjs 22 2222 "$latency" &
exec /usr/sbin/sshd -D -o ListenAddress=127.0.0.1:2222
