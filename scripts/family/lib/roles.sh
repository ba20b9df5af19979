# shellcheck shell=bash
# A host that has, or had, the service of the other role.

# Once Bramble has installed its files, the config is its own, and a unit that it did not install counts as drift.
is_installed_by_bramble() { [[ -e $STATE/installed ]]; }

# The unit of the role that this node does not have.
other_unit() {
  if [[ $ROLE == server ]]; then echo "$AGENT_UNIT"; else echo "$SERVER_UNIT"; fi
}

drift_other_unit() {
  local unit shown
  unit=$(other_unit)
  shown=$(systemctl show -p LoadState -p ActiveState "$unit") || true
  if [[ $shown != *LoadState=not-found* ]] && is_enabled "$unit"; then
    echo "$unit is enabled, although this node's role is $ROLE"
  elif [[ $shown == *ActiveState=activ* ]]; then
    echo "$unit runs, although this node's role is $ROLE"
  fi
}
