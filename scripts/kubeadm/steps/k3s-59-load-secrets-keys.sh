#!/bin/bash
# Gives a server's API the keys for Secrets that etcd has.
source "$BRAMBLE_LIB"

[[ $ROLE == server ]] || exit 0

if ! encrypts_secrets; then
  [[ ! -f $NODE_RECORD ]] || exit 0
  sealed=$(etcd_get secrets-keys)
  [[ -z $sealed ]] || fail "This cluster's Secrets are encrypted, and this server would not read them." \
    "Set kubeadm.secretsEncryption to true, give rotate.secretsKey a value, and run \`pulumi up\` again."
  exit 0
fi

# At a boot the keys stay as they are. A server that was off while the token was replaced could not open etcd's list.
is_activating || [[ ! -e $ENCRYPTION_CONFIG ]] || exit 0

ensure_shared_keys
declare -a keys
read_secrets_keys
if [[ ${keys[*]} == identity ]] || list_has_gone_back; then rm -f "$SECRETS_KEY_RECORD"; fi
load_secrets_keys
