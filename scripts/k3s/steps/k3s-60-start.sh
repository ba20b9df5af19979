#!/bin/bash
# Starts k3s, or restarts it if what it was started with has changed.
source "$BRAMBLE_LIB"

unit=$(cluster_unit)
systemctl is-enabled --quiet "$unit" || systemctl enable --quiet "$unit"

if ! cluster_running || [[ $(cat "$RUN/started-with" 2>/dev/null) != "$(start_fingerprint)" ]]; then
  if [[ $ROLE == server ]] && cluster_running && api_ready; then
    wait_for 60 can_be_spared || fail "Restarting this server would cost etcd its quorum: another server is down." \
      "Bring that server back, or remove its entry, and run \`pulumi up\` again."
  fi
  systemctl stop "$unit"
  systemctl reset-failed "$unit" 2>/dev/null || true
  systemctl start --no-block "$unit"
fi

if [[ $ROLE == server ]]; then
  systemctl is-active --quiet k3s-manifests.path || systemctl enable --now --quiet k3s-manifests.path
  systemctl start --no-block k3s-manifests.service
fi
