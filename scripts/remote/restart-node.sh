# shellcheck shell=bash
# Has a server load the cluster's keys for Secrets, and waits until it serves again.

main() {
  lock
  require_ours
  load_bundle "$ACTIVE"
  record_partition
  restart_node
  # The floating address may have been let go meanwhile, and the rest of the run goes through it.
  [[ -z ${VIP:-} ]] || await "the API to answer on $VIP" 60 api_ready "$VIP" ||
    fail "After a minute the API does not answer on api.vip ($VIP)." "Check the hosts that hold it, and run \`pulumi up\` again."
}
