#!/bin/sh
# Kills the processes that hold SSH connections. The listener stays, and so does what the sessions started.
ss -Htnp state established | sed -n 's/.*users:(("sshd"/"sshd"/p' | grep -o 'pid=[0-9]*' | cut -d= -f2 |
  sort -u | while read -r pid; do
  # One may have ended already, with the process that it served.
  kill -KILL "$pid" 2>/dev/null || true
done
