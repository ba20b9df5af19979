#!/bin/bash
# Stops a k3s that was installed by hand, backs it up, and clears the way for Bramble's files.
source "$BRAMBLE_LIB"

mapfile -t units < <(foreign_units)
((${#units[@]} > 0)) || exit 0

require_spare
systemctl stop "${units[@]##*/}"

# An agent has no state of its own, and its files may hold the server token.
backup=$DATA_DIR/before-bramble
if [[ $(cluster_data) != agent && ! -e $backup ]]; then
  rm -rf "$backup.partial"
  install -d -m 700 "$backup.partial"
  cp -a "$DATA_DIR/server" /etc/rancher /etc/systemd/system/k3s*.service* "$backup.partial"
  sync -f "$backup.partial"
  mv "$backup.partial" "$backup"
fi

# Preview has made sure that the stack config says all that these did.
rm -f "$ETC"/config.yaml.d/*.y{a,}ml
for unit in "${units[@]}"; do
  if [[ -f $unit.env ]]; then sed -i -E '/^K3S_(URL|CLUSTER_INIT|(AGENT_)?TOKEN(_FILE)?)=/d' "$unit.env"; fi
done
