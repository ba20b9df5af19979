#!/bin/bash
# cloud-init's way in: it has written the bundle, and this activates it. No permit comes this way, so the
# host prepares itself and then keeps trying to join a cluster that something else founds.
source "${0%/*}/lib.sh"

lock
load_bundle "$STAGED"
if ! is_ours && is_in_use; then
  fail "This host already belongs to another cluster or node, and was left as it is." \
    "To erase it, set nodes.$NODE_NAME.wipe: true and run \`pulumi up\`."
fi
write_mark
write_file /etc/systemd/system/k3s-bootstrap.service.d/retry.conf 644 <"$STAGED/retry.conf"
promote_staged
unlock
systemctl start --no-block k3s-bootstrap.service
