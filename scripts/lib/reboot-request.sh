# shellcheck shell=bash
# The `reboot` setting: a node is rebooted once for each value of it.

reboot_is_due() { [[ -n ${REBOOT:-} && $REBOOT != "$(cat "$STATE/rebooted" 2>/dev/null)" ]]; }

survey_reboot() { flag rebootDue reboot_is_due; }
