#!/bin/bash
# Stops a k3s that was installed by hand, backs it up, and clears the way for Bramble's files.
source "$BRAMBLE_LIB"

[[ -n $(foreign_units) ]] || exit 0

# An agent has no state of its own, and its files may hold the server token.
back_up() {
  local backup=$DATA_DIR/before-bramble
  [[ $(cluster_data) != agent && -d $DATA_DIR/server && ! -e $backup ]] || return 0
  rm -rf "$backup.partial"
  install -d -m 700 "$backup.partial"
  cp -a "$DATA_DIR/server" /etc/rancher /etc/systemd/system/k3s*.service* "$backup.partial"
  rm -f "$backup.partial/$ATTEMPT"
  sync -f "$backup.partial"
  mv "$backup.partial" "$backup"
}

mapfile -t units < <(foreign_units)
# On one of Bramble's nodes, k3s's installer may have replaced the node's unit. The next step sees to the other role's.
if is_installed_by_bramble; then mapfile -t units < <(foreign_units | grep -xF "$(cluster_unit)"); fi
((${#units[@]} > 0)) || exit 0

require_spare
doing "taking over the k3s that was installed by hand"
systemctl stop "${units[@]}"

if ! is_installed_by_bramble; then
  back_up
  # Preview has made sure that the stack config says all that these did.
  rm -f "$ETC"/config.yaml.d/*.y{a,}ml
fi
for unit in "${units[@]/#//etc/systemd/system/}"; do
  if [[ -f $unit.env ]]; then sed -i -E '/^K3S_(URL|CLUSTER_INIT|(AGENT_)?TOKEN(_FILE)?)=/d' "$unit.env"; fi
done
