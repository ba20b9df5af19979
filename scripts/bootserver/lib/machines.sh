# shellcheck shell=bash
# Who may fetch boot files. dnsmasq serves TFTP from the folder that is named after the client's MAC address, and only
# a listed machine has one.

export TFTP_ROOT=$BOOT_ROOT/tftp

wanted_folders() { tr ': ' '-\n' <<<"$BOOT_MACHINES" | sed '/^$/d' | sort; }

present_folders() { [[ ! -d $TFTP_ROOT ]] || find "$TFTP_ROOT" -mindepth 1 -maxdepth 1 -printf '%f\n' | sort; }

admit_machines() {
  local name
  install -d -m 750 -g "$BOOT_USER" "$TFTP_ROOT"
  comm -13 <(wanted_folders) <(present_folders) | while IFS= read -r name; do rm -rf "${TFTP_ROOT:?}/$name"; done
  for name in $(comm -23 <(wanted_folders) <(present_folders)); do ln -s ../current/tftp "$TFTP_ROOT/$name"; done
}

drift_machines() { [[ $(present_folders) == "$(wanted_folders)" ]] || echo "$TFTP_ROOT was changed"; }
