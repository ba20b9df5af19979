#!/bin/bash
# Puts k3s, its config and its units in place. What runs keeps running until the next step.
source "$BRAMBLE_LIB"

# A VPN or a floating address must not become the node's, nor carry the pods' traffic.
address_config() {
  read_settings <"$STATE/address"
  echo "node-ip: \"$NODE_IP${SECOND_IP:+,$SECOND_IP}\""
  [[ $PIN_INTERFACE == false ]] || echo "flannel-iface: \"$NODE_INTERFACE\""
}

install_release() {
  local images is_installed=false
  cd "$(release_folder)" || exit
  if same_content "$(release_binary)" "$BINARY"; then is_installed=true; fi
  # An archive has one name in every release. On the way back to an earlier release, the older file is the one to keep.
  for images in $(release_images); do
    if [[ -f $images && ($is_installed == false || ! $images -ot $DATA_DIR/agent/images/$images) ]]; then
      doing "installing $images"
      write_file "$DATA_DIR/agent/images/$images" <"$images"
    fi
  done
  if ! $is_installed; then
    doing "installing $PROGRAM $VERSION"
    write_file "$BINARY" 755 <"$(release_binary)"
  fi
  link_tools
}

# Lists the units that systemd has in memory, of those for which the bundle has a file or a drop-in. The runner's own
# unit was installed before the steps began.
loaded_units() {
  local _ path units=()
  while read -r _ _ path; do
    if [[ $path != */k3s-bootstrap.service && $path =~ ^/etc/systemd/system/([^/]+) ]]; then
      units+=("${BASH_REMATCH[1]%.d}")
    fi
  done <"$BUNDLE/files"
  systemctl list-units --all --no-legend "${units[@]}"
}

# systemd reads a new unit when it first starts it, and a reload takes a slow host seconds. So a first installation
# reloads only if systemd has read one of these units already, or if the user's files or steps may have changed others.
can_skip_reload() {
  local loaded
  if $was_installed || has_user_files "$BUNDLE" || [[ -d $BUNDLE/user-steps ]]; then return 1; fi
  loaded=$(loaded_units) && [[ -z $loaded ]]
}

refuse_founding_arguments < <(dropped_arguments)
write_output "$STATE/arguments" 600 dropped_arguments
touch "$RUN/arguments-dropped"

if is_installed_by_bramble; then was_installed=true; else was_installed=false; fi
install_release
install_files
write_output "$NODE_CONFIG" 644 address_config
make_snapshot_folder
# k3s would make one too, but without syncing it. The cluster refuses a node that has lost its password.
[[ -s $NODE_PASSWORD ]] || write_output "$NODE_PASSWORD" 600 openssl rand -hex 16
can_skip_reload || systemctl daemon-reload
