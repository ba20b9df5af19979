# shellcheck shell=bash
# Waits up to WAIT_SECONDS until the API serves Traefik's kinds. k3s installs them by a Helm job, which has an image
# to pull first. If they do not come, reports `missing`, and what the job has to say.

JOBS=helm-install-traefik-crd,helm-install-rke2-traefik-crd

# serves_kinds GROUP
serves_kinds() {
  local listed kind
  listed=$(as_admin "$(server_url 127.0.0.1)/apis/$1/v1alpha1?pretty=false") || return 1
  for kind in ingressroutes ingressroutetcps ingressrouteudps middlewares middlewaretcps serverstransports \
    tlsoptions tlsstores traefikservices; do
    [[ $listed == *"\"name\":\"$kind\""* ]] || return 1
  done
}

# Before Traefik 2.10, the group had another name.
has_definitions() { serves_kinds traefik.io || serves_kinds traefik.containo.us; }

describe_job() {
  local state='{.metadata.name} is {.status.phase}. {.status.conditions[?(@.type=="PodScheduled")].message}'
  state+='{.status.containerStatuses[*].state.waiting.reason} {.status.containerStatuses[*].state.waiting.message}'
  local -a pods=(--request-timeout=20s --namespace kube-system --selector "job-name in ($JOBS)")
  cluster_kubectl get pods "${pods[@]}" --output "jsonpath={range .items[*]}$state{\"\\n\"}{end}"
  cluster_kubectl logs "${pods[@]}" --tail 3
}

main() {
  require_ours
  load_current_bundle
  if await "Traefik's CRDs" "$WAIT_SECONDS" has_definitions; then
    flag missing false
    begin_lists job
    return
  fi
  flag missing true
  # kubectl's own complaint, if it has one, is part of the report.
  describe_job 2>&1 | facts job || true
}
