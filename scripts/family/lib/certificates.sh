# shellcheck shell=bash
# k3s renews its certificates only when it starts, within 90 days of their end.

certificate_files() {
  printf '%s\n' "$DATA_DIR"/server/tls/{client-admin,serving-kube-apiserver}.crt "$DATA_DIR"/agent/{client,serving}-kubelet.crt
}

expiring_certificate() {
  local -a files
  mapfile -t files < <(certificate_files)
  first_expiry "${files[@]}"
}

admin_certificate() { text_of "$DATA_DIR/server/tls/client-admin.crt"; }
