# shellcheck shell=bash
# What scripts/family calls things under RKE2. It has no flag that founds a cluster: a blank server does that unasked.

export PROGRAM=rke2 SERVER_UNIT=rke2-server.service AGENT_UNIT=rke2-agent.service JOIN_PORT=9345 FOUNDING_FLAG=''
