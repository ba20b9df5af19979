# shellcheck shell=bash
# Waits up to WAIT_SECONDS until the cluster takes an Ingress. RKE2 installs ingress-nginx by a Helm job, and its webhook
# turns every Ingress away from then until its pod works. If it still does, reports what kubectl said as `refusal`.

takes_an_ingress() {
  local pods
  said="ingress-nginx has no ready pod."
  pods=$(as_admin "$(server_url 127.0.0.1)/apis/apps/v1/namespaces/kube-system/daemonsets/rke2-ingress-nginx-controller?pretty=false") &&
    [[ $pods == *'"numberReady":'[1-9]* ]] &&
    said=$(cluster_kubectl create ingress bramble-trial --namespace kube-system --rule 'bramble.invalid/=trial:80' \
      --dry-run=server --request-timeout=20s 2>&1)
}

main() {
  local said
  require_ours
  load_current_bundle
  if await "rke2 to install ingress-nginx" "$WAIT_SECONDS" takes_an_ingress; then said=''; fi
  fact refusal "$said"
}
