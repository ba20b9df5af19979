# shellcheck shell=bash
# RKE2's pod networks, which are pods.

# flannel, which is also a part of Canal, picks an address whenever its pod starts. It looks at the default route's
# interface, whatever node-ip says, and prefers a permanent address, such as the floating one, to a leased one.
# This annotation on the Node picks for it.
FLANNEL_PIN=flannel.alpha.coreos.com/node-public-ip

needs_flannel_pin() { [[ $POD_NETWORK == @(canal|flannel) && $(own_address) != *:* ]]; }

flannel_is_pinned() { [[ $(as_node "/api/v1/nodes/$NODE_NAME") == *"\"$FLANNEL_PIN\":\"$(own_address)\""* ]]; }

pin_flannel() {
  # shellcheck disable=SC2034  # for await_k3s
  missing="it has not registered"
  flannel_is_pinned || as_node "/api/v1/nodes/$NODE_NAME" --request PATCH --header 'Content-Type: application/merge-patch+json' \
    --data "{\"metadata\":{\"annotations\":{\"$FLANNEL_PIN\":\"$(own_address)\"}}}" >/dev/null
}

ready_for_vip() { ! needs_flannel_pin || flannel_is_pinned; }

remove_own_network() {
  remove_pod_network 'flannel|cali[-:]|CILIUM_' flannel{,-v6}.{1,4096} flannel-wg{,-v6} vxlan{,-v6}.calico \
    cilium_{vxlan,net,wg0}
  rm -rf /var/lib/cni/{networks/{cbr0,k8s-pod-network},flannel,results} /run/flannel/subnet.env
}
