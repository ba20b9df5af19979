# shellcheck shell=bash

main() {
  require_ours
  load_current_bundle
  admin_kubeconfig | facts kubeconfig
}
