#!/bin/sh
# Runs on the operator's machine. Prints the log that it printed last time, and one more entry: random digits, and its input.
set -eu
random=$(od -An -v -N48 -tx1 /dev/urandom | tr -d ' \n')
[ "${#random}" -eq 96 ]
printf '%s\n%s %s\n' "${PULUMI_COMMAND_STDOUT:-}" "$random" "$(cat)"
