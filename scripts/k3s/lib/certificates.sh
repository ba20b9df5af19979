# shellcheck shell=bash
# k3s's certificates last a year. It renews them only when it starts, within 90 days of their end.

# Prints the date of the first that is due. A little under 90 days, so that a restart is sure to renew it.
expiring_certificate() {
  local file
  for file in "$DATA_DIR"/server/tls/{client-admin,serving-kube-apiserver}.crt "$DATA_DIR"/agent/{client,serving}-kubelet.crt; do
    if [[ -f $file ]] && ! openssl x509 -in "$file" -noout -checkend $((85 * 86400)) &>/dev/null; then
      date -u +%F -d "$(openssl x509 -in "$file" -noout -enddate | cut -d= -f2)"
      return
    fi
  done
}

survey_certificates() { fact certificatesEnd "$(expiring_certificate)"; }

admin_certificate() { cat "$DATA_DIR/server/tls/client-admin.crt" 2>/dev/null || true; }

drift_certificates() {
  local end
  end=$(expiring_certificate)
  if [[ -n $end ]]; then
    echo "its certificates expire on $end"
  elif [[ -f $STATE/admin-certificate && $(admin_certificate | digest) != "$(<"$STATE/admin-certificate")" ]]; then
    echo "k3s has renewed its certificates, and the kubeconfig must follow"
  fi
}
