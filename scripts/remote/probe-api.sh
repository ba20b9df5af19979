# shellcheck shell=bash
# Tells whether the API or etcd listens at $ADDRESS, as this host sees it. A host of the role etcd has no API.

address_resolves() { timeout 30 getent ahosts "$ADDRESS" >/dev/null; }

main() {
  local port open=''
  flag unresolved not address_resolves
  for port in 6443 9345 2379 2380; do
    if [[ -z $open ]] && port_is_open "$ADDRESS" "$port"; then open=$port; fi
  done
  fact openPort "$open"
}
