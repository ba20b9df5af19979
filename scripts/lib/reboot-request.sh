# shellcheck shell=bash
# The settings `reboot` and `patch`, of the cluster and of the node. A node answers each new value of one of them once.

# is_new_request VALUE RECORD. A host that has never been activated is new, and owes nothing.
is_new_request() { [[ -e $ACTIVE && -n $1 && $1 != "$(text_of "$STATE/$2")" ]]; }

# record_request VALUE RECORD. A setting that is taken out keeps its record, so that putting it back does nothing.
record_request() { [[ -z $1 ]] || write_file "$STATE/$2" <<<"$1"; }

reboot_is_due() { is_new_request "${REBOOT:-}" rebooted || is_new_request "${NODE_REBOOT:-}" rebooted-alone; }

patch_is_due() { is_new_request "${PATCH:-}" patched || is_new_request "${NODE_PATCH:-}" patched-alone; }

record_reboot() {
  record_request "${REBOOT:-}" rebooted
  record_request "${NODE_REBOOT:-}" rebooted-alone
}

record_patch() {
  record_request "${PATCH:-}" patched
  record_request "${NODE_PATCH:-}" patched-alone
}

# Call it before a bundle becomes the active one. The values that a new node comes with were meant for the other nodes.
excuse_if_new() {
  [[ ! -e $ACTIVE ]] || return 0
  record_reboot
  record_patch
}
