#!/bin/bash
# Gives a server's API the keys for Secrets that etcd has.
source "$BRAMBLE_LIB"

[[ $ROLE == server ]] || exit 0

if ! encrypts_secrets; then
  is_activating || [[ ! -f $NODE_RECORD ]] || exit 0
  sealed=$(etcd_get secrets-keys)
  [[ -z $sealed ]] || fail "This cluster's Secrets are encrypted, and this server would not read them." \
    "Set kubeadm.secretsEncryption to true, give rotate.secretsKey a value, and run \`pulumi up\` again."
  exit 0
fi

# A server that was removed while it was off may come back on, and no other could read what it writes.
if encrypts_with_dropped_key; then
  rm "$ENCRYPTION_CONFIG"
  stop_pods '^kube-apiserver$'
fi

# Otherwise, at a boot the keys stay as they are. A server that missed a new token could not open etcd's list.
is_activating || [[ ! -e $ENCRYPTION_CONFIG ]] || exit 0

ensure_shared_keys
declare -a keys
read_secrets_keys
if [[ ${keys[*]} == identity ]] || list_has_gone_back; then rm -f "$SECRETS_KEY_RECORD"; fi
load_secrets_keys
