# shellcheck shell=bash
# Extra flags, dropped into $RUN/K3S_{COMMON,SERVER,AGENT}_ARGS.

# One word a line. Nothing in them is evaluated: quotes, $ and * are ordinary characters.
dropped_arguments() {
  local file
  for file in "$RUN/K3S_COMMON_ARGS" "$RUN/K3S_${ROLE^^}_ARGS"; do
    if [[ -f $file ]]; then
      cat "$file"
      echo
    fi
  done | tr -s '[:space:]' '\n' | sed '/^$/d'
}

# At boot, k3s starts without waiting for the steps to write their flags again. Until they have, it uses the saved
# flags.
extra_arguments() {
  if [[ -e $RUN/arguments-dropped ]]; then dropped_arguments; else cat "$STATE/arguments"; fi
}

refuse_founding_arguments() {
  local word
  while IFS= read -r word; do
    if [[ $word =~ ^--?(cluster-init|cluster-reset.*|datastore-endpoint|server|s|data-dir|d)$ ]]; then
      fail "The flag $word in $RUN/K3S_*_ARGS could start a second cluster." "Take it out of the step that writes it."
    fi
  done < <(cut -d= -f1)
}

# A hash of everything that k3s reads only when it starts. It leaves out the server that the node joined through,
# because a change of that server needs no restart.
start_fingerprint() {
  local -a files
  mapfile -t files < <(listed_files restart && printf '%s\n' "$ETC"/config.yaml.d/*.y{a,}ml | grep -vxFf <(listed_files live))
  {
    # The complaint about a missing file counts as its content.
    cat "$BINARY" "${files[@]}" 2>&1 || true
    extra_arguments
  } | digest
}
