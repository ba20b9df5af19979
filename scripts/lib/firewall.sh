# shellcheck shell=bash
# Opening ufw or firewalld for the cluster. Each has a file with four functions:
#   KIND_wanted PEER...   the rules that the node needs, one a line
#   KIND_present          the rules that the host has, in the same form
#   KIND_add, KIND_remove take rules as their arguments

# "KIND RULE" for each rule that Bramble added. One that the host already had is the user's, and stays.
export FIREWALL_RECORD=$STATE/firewall

active_firewall() {
  if has firewalld && systemctl is-active --quiet firewalld.service; then
    echo firewalld
  elif has ufw && grep -qsiE '^ENABLED="?yes' /etc/ufw/ufw.conf; then
    echo ufw
  fi
}

# lines_not_in TEXT: the lines of standard input that TEXT lacks.
lines_not_in() { grep -vxFf <(printf '%s\n\n' "$1") || (($? == 1)); }

# At first boot there are no runtime settings, and only the servers are known.
wanted_rules() {
  local peer peers=()
  for peer in ${PEERS:-$SERVERS}; do
    if [[ $peer =~ ^[0-9.]+$|: && $peer != "$(own_address)" ]]; then peers+=("$peer"); fi
  done
  "$1_wanted" "${peers[@]}"
}

missing_rules() {
  local present
  present=$("$1_present") || fail "Could not list the rules of $1." "Mend it, or set \`firewall: ignore\`."
  wanted_rules "$1" | lines_not_in "$present"
}

firewall_record() { [[ ! -f $FIREWALL_RECORD ]] || cat "$FIREWALL_RECORD"; }

record_with() { { firewall_record && printf '%s\n' "$@"; } | sort -u; }

record_without() { firewall_record | lines_not_in "$(printf '%s\n' "$@")"; }

added_rules() { firewall_record | sed -n "s/^$1 //p"; }

open_firewall() {
  local missing rules
  missing=$(missing_rules "$1")
  [[ -n $missing ]] || return 0
  doing "opening $1 for the cluster"
  mapfile -t rules <<<"$missing"
  # Recorded first, so that an interruption leaves no rule that nobody would take back.
  write_output "$FIREWALL_RECORD" 600 record_with "${rules[@]/#/$1 }"
  "$1_add" "${rules[@]}" || fail "$1 did not take the cluster's rules." \
    "Mend it, or set \`firewall: refuse\` to see the commands and run them yourself."
}

# close_firewall KIND [RULES_TO_KEEP]
close_firewall() {
  local rules
  mapfile -t rules < <(added_rules "$1" | lines_not_in "${2:-}")
  ((${#rules[@]} > 0)) || return 0
  doing "removing rules from $1"
  "$1_remove" "${rules[@]}" || fail "$1 did not give up the rules listed in $FIREWALL_RECORD." \
    "Delete them by hand, then that file, and try again."
  write_output "$FIREWALL_RECORD" 600 record_without "${rules[@]/#/$1 }"
}

survey_firewall() {
  local kind
  kind=$(active_firewall)
  fact firewall "$kind"
  begin_lists firewallWants firewallHas
  [[ -n $kind && $FIREWALL == refuse ]] || return 0
  "${kind}_wanted" @NODE@ | facts firewallWants
  "${kind}_present" | facts firewallHas
}

drift_firewall() {
  local kind
  kind=$(active_firewall)
  [[ -z $kind || ${FIREWALL:-} != open || -z $(missing_rules "$kind") ]] || echo "$kind lacks rules for the cluster"
}

undo_firewall() {
  if has ufw; then close_firewall ufw; fi
  if has firewall-cmd; then close_firewall firewalld; fi
}
