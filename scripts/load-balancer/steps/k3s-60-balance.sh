#!/bin/bash
# Shares the API's connections out among the servers that answer.
source "$BRAMBLE_LIB"

install_files
systemctl daemon-reload

read -ra addresses <<<"$SERVERS"

# balance NAME PORT: where nodes join on a port of its own, only that port tells anyone whether a server works.
balance() {
  printf '%s\n' "listen $1" "  bind :$2" "  option httpchk GET $HEALTH_PATH"
  back_ends "$2" "verify none${SUPERVISOR_PORT:+ port $SUPERVISOR_PORT}" "${addresses[@]}"
}

apply_haproxy <<EOF
$(balance kubernetes 6443 && { [[ -z ${SUPERVISOR_PORT:-} ]] || balance supervisor "$SUPERVISOR_PORT"; })
listen stats
  bind :$STATS_PORT
  mode http
  timeout client 10s
  monitor-uri /alive
  stats uri /
EOF
record_membership
