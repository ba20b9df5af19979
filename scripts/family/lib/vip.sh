# shellcheck shell=bash
# What the floating address needs of a k3s server.

# k3s answers anonymous requests with 401, so the probe needs a certificate. It is copied at each start of keepalived,
# because k3s may have renewed it.
prepare_vip_probe() {
  local part
  for part in certificate-authority client-certificate client-key; do write_output "$VIP_RUN/$part" 600 kubeconfig_part "$part"; done
}

# /readyz answers 500 on every server while etcd elects a leader, which takes k3s 5 to 10 s. curl repeats
# such a request, so three failures take at least 18 s. A refused connection still fails at once.
vip_probe() {
  echo "--retry 6 --retry-delay 1 --retry-max-time 6 --cacert $VIP_RUN/certificate-authority" \
    "--cert $VIP_RUN/client-certificate --key $VIP_RUN/client-key https://127.0.0.1:6443/readyz"
}

# The address at which the other nodes reach this one's pods. Fails if the API does not answer.
pod_network_address() {
  local node
  node=$(as_node "/api/v1/nodes/$NODE_NAME") && first_value flannel.alpha.coreos.com/public-ip "$node"
}
