# shellcheck shell=bash
# k3s's pod network, flannel, which runs inside it.

# flannel picks one of its interface's addresses each time k3s starts, whatever node-ip says, and prefers a
# permanent one, such as the floating address, to a leased one. It writes this file once it has picked.
ready_for_vip() { [[ /run/flannel/subnet.env -nt $RUN/started-with ]] || flannel_is_off; }

# k3s is asked, since the setting may also come from a drop-in or a flag.
flannel_is_off() {
  [[ $(http_request --fail --cacert "$DATA_DIR/server/tls/server-ca.crt" --header @<(credentials node "$DATA_DIR/server/agent-token") \
    "$(server_url 127.0.0.1)/v1-k3s/config") == *'"FlannelBackend":"none"'* ]]
}

# k3s uses its own iptables on a host that has none, such as Raspberry Pi OS, or with prefer-bundled-bin.
# With another data-dir, it still runs the programs in the default one if it finds them there.
remove_rules_with_bundled_tools() {
  local bin
  for bin in {"${DATA_DIR:-$DEFAULT_DATA_DIR}","$DEFAULT_DATA_DIR"}/data/current/bin; do
    if [[ -d $bin ]]; then PATH=$bin/aux:$PATH:$bin remove_packet_rules flannel; fi
  done
}

remove_own_network() {
  remove_pod_network flannel flannel.1 flannel-v6.1 flannel-wg flannel-wg-v6
  remove_rules_with_bundled_tools
  rm -rf /var/lib/cni/{networks/cbr0,flannel,results}
}
