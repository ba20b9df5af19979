# shellcheck shell=bash
# What scripts/family calls things under k3s.

export PROGRAM=k3s SERVER_UNIT=k3s.service AGENT_UNIT=k3s-agent.service JOIN_PORT=6443 FOUNDING_FLAG=--cluster-init
export K3S=/usr/local/bin/k3s
