# shellcheck shell=bash

main() {
  require_ours
  load_bundle "$ACTIVE"
  admin_kubeconfig | facts kubeconfig
}
