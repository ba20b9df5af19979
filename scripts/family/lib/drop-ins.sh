# shellcheck shell=bash
# The files that the host's owner keeps in config.yaml.d.

# k3s reads them only when it starts. So the next activation restarts it for any that was written since.
survey_drop_ins() {
  local file
  begin_lists newDropIns
  [[ -f $RUN/started-with && -f $ACTIVE/files ]] || return 0
  for file in "$ETC"/config.yaml.d/*.y{a,}ml; do
    if [[ $file -nt $RUN/started-with ]] && ! grep -qF " $file" "$ACTIVE/files"; then fact newDropIns "$file"; fi
  done
}
