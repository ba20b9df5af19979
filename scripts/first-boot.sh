#!/bin/bash
# cloud-init's way in: it has written the bundle, and this activates it. No permit comes this way, so the
# host prepares itself and then keeps trying to join a cluster that something else founds.
source "${0%/*}/lib.sh"

# Raspberry Pi OS comes with its SSH server turned off. Other systems may have no unit of that name.
if [[ $(systemctl is-enabled ssh.service 2>/dev/null) == disabled ]] && ! systemctl is-enabled --quiet ssh.socket; then
  systemctl enable --now --no-block --quiet ssh.service
fi

lock
load_bundle "$STAGED"
if ! is_ours && is_in_use; then
  fail "This host already belongs to another cluster or node, and was left as it is." \
    "To erase it, set nodes.$NODE_NAME.wipe: true and run \`pulumi up\`."
fi
# cloud-init may get here late, behind the user's packages, or a second time.
if is_ours && [[ -e $ACTIVE || -e $STAGED/orders ]]; then
  echo "This host is already set up as node $NODE_NAME, and was left as it is."
  exit
fi
occupied=$(occupied_folders | paste -sd' ')
[[ -z $occupied ]] || fail "There are files in $occupied, which the node would write into and an uninstall delete." \
  "Move them, and run \`pulumi up\`."
if disk_brings_data; then on_disk ro require_version; fi
# What another stack once staged here says nothing about this cluster.
rm -f "$STAGED/orders" "$STAGED/digest"
write_mark
write_file /etc/systemd/system/k3s-bootstrap.service.d/retry.conf 644 <"$STAGED/retry.conf"
excuse_if_new
promote_staged
unlock
systemctl start --no-block k3s-bootstrap.service
