#!/bin/bash
# Starts k3s, or restarts it if only a restart will do.
source "$BRAMBLE_LIB"

unit=$(cluster_unit)

# An agent registers only when it starts, and knows only the servers that it last saw. After a restore, the cluster
# may not know the agent, and those servers may be gone.
is_adrift() {
  [[ $ROLE == agent ]] && ! unattended && ! wait_for "$STALL_SECONDS" as_node "/api/v1/nodes/$NODE_NAME" >/dev/null
}

needs_start() {
  ! cluster_running || [[ $(text_of "$RUN/started-with") != "$(start_fingerprint)" ]] ||
    { ! unattended && renewal_is_due; } || is_adrift || { tokens_are_changing && runs_with_other_token; }
}

systemctl is-enabled --quiet "$unit" || systemctl enable --no-reload --quiet "$unit"

record_first_key
if needs_start; then start_k3s; fi
if tokens_are_changing; then finish_token_change; fi
