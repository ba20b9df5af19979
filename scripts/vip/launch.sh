#!/bin/bash
# Runs keepalived for bramble-vip.service, on files of its own: the host's keepalived.service is the user's.
source /var/lib/bramble/active/lib.sh

# Anonymous requests get 401. Copied at each start, since the service renews its certificates at its own.
copy_credentials() {
  local part
  for part in certificate-authority client-certificate client-key; do
    admin_kubeconfig | sed -n "s/^ *$part-data: //p" | tr -d '"' | base64 -d | write_file "$VIP_RUN/$part"
  done
}

case ${1:-} in
  hold)
    load_bundle "$ACTIVE"
    copy_credentials
    keepalived_config | write_file "$VIP_RUN/keepalived.conf"
    exec keepalived --dont-fork --vrrp --log-console --no-syslog --use-file "$VIP_RUN/keepalived.conf" \
      --pid "$VIP_RUN/keepalived.pid" --vrrp_pid "$VIP_RUN/vrrp.pid"
    ;;
  release) release_vip ;;
  *) fail "Use: systemctl start|stop bramble-vip" ;;
esac
