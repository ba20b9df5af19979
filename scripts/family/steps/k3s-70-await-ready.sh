#!/bin/bash
# Waits until the node is Ready and, if it is a server, a voting member of etcd.
source "$BRAMBLE_LIB"

is_done() {
  local node
  # A server's API reads from its own member of etcd, which answers only once it votes.
  if [[ -e $DATA_DIR/$ATTEMPT ]] && api_ready; then
    end_attempt
    touch "$VOTING"
  fi
  node_has_reported "$RUN/started-with" && node_is Ready || return 1
  # shellcheck disable=SC2034  # for await_k3s
  missing="it is not a voting member of etcd"
  [[ $ROLE == agent ]] || { [[ $node == *'"type":"EtcdIsVoter","status":"True"'* ]] && api_ready; }
}

await_k3s "the node to be Ready" is_done
