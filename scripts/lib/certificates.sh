# shellcheck shell=bash
# A node's certificates last a year.

# first_expiry FILE...: prints the end date of the first certificate that ends within 85 days. k3s renews within 90, so
# a restart is sure to renew it.
first_expiry() {
  local file end now margin=$((85 * 86400))
  local -a files=()
  # Loading the system's authorities would take openssl longer than all the rest.
  local -x SSL_CERT_FILE=/dev/null
  for file; do [[ ! -f $file ]] || files+=("$file"); done
  ((${#files[@]} > 0)) || return 0
  # One call shows that all are good, as they mostly are. Each certificate vouches for itself, so only its dates count.
  printf -v now '%(%s)T'
  if openssl verify -attime $((now + margin)) -partial_chain "${files[@]/#/-trusted=}" "${files[@]}" &>/dev/null; then return; fi
  for file in "${files[@]}"; do
    if ! end=$(openssl x509 -in "$file" -noout -enddate -checkend "$margin" 2>&1); then
      if [[ $end =~ notAfter=([^$'\n']*) ]]; then date -u +%F -d "${BASH_REMATCH[1]}"; else echo "an unknown day, as $file cannot be read"; fi
      return
    fi
  done
}

# kubeconfig_part KEY: prints one certificate or key from the administrator's kubeconfig.
kubeconfig_part() { admin_kubeconfig | sed -n "s/^ *$1-data: \"\?\([^\"]*\).*/\1/p" | base64 -d; }

admin_certificate_digest() { admin_certificate | digest; }

# Records which certificate the stack's kubeconfig is about to get, so that a later survey notices a renewal. After a
# boot nobody fetches the kubeconfig, so the record stays as it was.
record_admin_certificate() {
  if [[ $ROLE == agent ]]; then
    rm -f "$STATE/admin-certificate"
  elif ! unattended; then
    write_output "$STATE/admin-certificate" 600 admin_certificate_digest
  fi
}

renewal_is_due() { runs_pods && [[ -n $(expiring_certificate) ]]; }

drift_certificates() {
  local end
  runs_pods || return 0
  end=$(expiring_certificate)
  if [[ -n $end ]]; then
    echo "its certificates expire on $end"
  elif [[ -f $STATE/admin-certificate && $(admin_certificate_digest) != "$(<"$STATE/admin-certificate")" ]]; then
    echo "its certificates were renewed, and the kubeconfig must follow"
  fi
}
