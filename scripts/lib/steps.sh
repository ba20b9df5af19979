# shellcheck shell=bash
# What the runner and the steps share.

# Users' steps read this file; the runner also puts it in each step's environment.
publish_leader() {
  write_lines "$RUN/env" 644 "K3S_ROLE=$ROLE" "LEADER_IP=$1"
}

# Copies standard input with the bundle's secrets masked.
redact() {
  local text secret
  text=$(tr -d '\0')
  while IFS= read -r secret; do text=${text//"$secret"/[secret]}; done < <(cluster_secrets && other_tokens && grep . "$BUNDLE/masks")
  [[ -z $text ]] || printf '%s\n' "$text"
}

# Copies standard input with Kubernetes' bootstrap tokens masked. They are made on a node, so no bundle lists them.
mask_join_tokens() { sed -E 's/\b[a-z0-9]{6}\.[a-z0-9]{16}\b/[secret]/g'; }

# fail_after OUTPUT LINE...: fail, with a tool's OUTPUT as the step's own, which the runner shows below the cause.
fail_after() {
  printf '%s\n' "$1" >&2
  fail "${@:2}"
}

# Whether the runner was started by first boot or a reboot, with no operator waiting for it.
unattended() { [[ ! -e $RUN/attended ]]; }

# Whether the steps run for a bundle that has only been staged, while the node may go on running its active one.
is_staging() { [[ $RUN_MODE == prepare ]]; }

# Whether the node has gone back to its earlier bundle.
is_rollback() { [[ $BUNDLE -ef $PREVIOUS ]]; }
