# shellcheck shell=bash
# The keys with which the API servers encrypt Secrets. components/plan/secrets-key.ts has the order of the stages.
#
# etcd holds them as a list, sealed like the cluster's other keys, so every snapshot has the keys of its own Secrets. The
# list's first line is the last stage. Each other line is NAME=SECRET, or `identity` for no encryption, and the first of
# those encrypts. A stage is one write to that list, and a server takes the list up when its API server restarts.

# kubeadm mounts this folder in the API server's pod.
export ENCRYPTION_CONFIG=$KUBE/pki/secrets-encryption.yaml
# STAGE-HASH of the config that this server's API server has read.
export LOADED_KEYS=$STATE/secrets-key-loaded

encrypts_secrets() { [[ $ROLE == server && ${SECRETS_ENCRYPTED:-} == true ]]; }

new_secrets_key() { printf 'key-%s=%s\n' "$(openssl rand -hex 4)" "$(openssl rand -base64 32)"; }

# seal_secrets_keys STAGE KEY...
seal_secrets_keys() { printf '%s\n' "$@" | gzip | cipher "$(wanted_token)"; }

# For the server that makes a new cluster's keys. A first key is as new as any.
make_first_secrets_key() {
  local sealed
  sealed=$(seal_secrets_keys start "$(new_secrets_key)")
  etcd_create secrets-keys <<<"$sealed"
  [[ -z ${SECRETS_KEY:-} ]] || write_lines "$SECRETS_KEY_RECORD" 600 "DONE=$SECRETS_KEY"
}

# Sets `stage` and the array `keys` from etcd's list. A cluster that has none has never encrypted.
read_secrets_keys() {
  # shellcheck disable=SC2034  # open_keys sets `opener`
  local sealed opener list=$'start\nidentity'
  sealed=$(etcd_get secrets-keys) || fail "etcd did not give the keys for Secrets." "Run \`pulumi up\` again."
  if [[ -n $sealed ]]; then
    open_keys <<<"$sealed"
    list=$(gzip --decompress <"$RUN/keys.tar.gz")
    rm "$RUN/keys.tar.gz"
  fi
  { read -r stage && mapfile -t keys; } <<<"$list"
}

# Prints the EncryptionConfiguration for `keys`. Plain Secrets can always be read. secretbox is fast without AES
# instructions, which a Pi before the 5 lacks.
encryption_config() {
  local key entries='' providers='{identity: {}}'
  for key in "${keys[@]}"; do
    [[ $key == identity ]] || entries+=", {name: \"${key%%=*}\", secret: \"${key#*=}\"}"
  done
  if [[ ${keys[0]} != identity ]]; then
    providers="{secretbox: {keys: [${entries#, }]}}, $providers"
  elif [[ -n $entries ]]; then
    providers+=", {secretbox: {keys: [${entries#, }]}}"
  fi
  printf '%s\n' 'apiVersion: apiserver.config.k8s.io/v1' 'kind: EncryptionConfiguration' \
    "resources: [{resources: [secrets], providers: [$providers]}]"
}

stamp_of_list() { echo "$stage-$(encryption_config | digest)"; }

config_is_as_loaded() { [[ $(text_of "$LOADED_KEYS") == *"-$(text_of "$ENCRYPTION_CONFIG" | digest)" ]]; }

list_is_loaded() { [[ $(text_of "$LOADED_KEYS") == "$(stamp_of_list)" ]] && config_is_as_loaded; }

api_reads_keys() { grep -qsF "$ENCRYPTION_CONFIG" "$KUBE/manifests/kube-apiserver.yaml"; }

# Gives the API server the list that read_secrets_keys has read. It reads its config only when it starts.
load_secrets_keys() {
  ! list_is_loaded || return 0
  write_output "$ENCRYPTION_CONFIG" 600 encryption_config
  if api_reads_keys; then
    doing "restarting the API server, with the cluster's keys for Secrets"
    stop_pods '^kube-apiserver$'
    # A kubelet that has seen the container end before waits twice as long each time, for up to five minutes.
    restart_kubelet
  fi
  write_output "$LOADED_KEYS" 600 stamp_of_list
}

# Whether etcd's list is an earlier one than this server's, as after a restore on other hosts. Only a rotation changes the
# list otherwise, and that never drops a key with which a server still encrypts.
list_has_gone_back() {
  local in_use
  [[ -e $LOADED_KEYS && $(<"$LOADED_KEYS") != "$(stamp_of_list)" ]] || return 1
  in_use=$(secrets_key_names 2>/dev/null | sed -n 1p)
  [[ -z $(setting "$SECRETS_KEY_RECORD" ASKED) || " ${keys[*]%%=*} " != *" $in_use "* ]]
}

# etcd has the names of dropped keys in the clear, so this needs no token.
encrypts_with_dropped_key() {
  [[ -s $ENCRYPTION_CONFIG && -n $(etcd_get "dropped-keys/$(secrets_key_names | sed -n 1p)") ]]
}

secrets_are_plain() { [[ -e $ENCRYPTION_CONFIG ]] && ! grep -qF secretbox "$ENCRYPTION_CONFIG"; }

secrets_key_stamp() { cat "$LOADED_KEYS"; }

secrets_key_names() { grep -oE '\[\{identity|name: "[^"]+' "$ENCRYPTION_CONFIG" | sed -E 's/.*[{"]//'; }

secrets_key_is_loaded() {
  local stage keys
  read_secrets_keys
  list_is_loaded
}

# An empty patch changes nothing, but the API server stores an object again if it finds it under an older key.
patch_all_secrets() {
  local stubs
  stubs=$(cluster_kubectl get secrets --all-namespaces --output \
    'jsonpath={range .items[*]}{.metadata.namespace} {.metadata.name}{"\n"}{end}' |
    sed -E 's/(.*) (.*)/{"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": "\1", "name": "\2"}}/') || return 1
  [[ -z $stubs ]] || cluster_kubectl patch --filename - --type merge --patch '{}' <<<"$stubs" >/dev/null
}

# all_secrets_are_under NAME: whether etcd has every Secret under that key. It prints each on the line below its path.
all_secrets_are_under() {
  local others
  others=$(etcd_ctl get --prefix /registry/secrets/ | { grep -a -A1 '^/registry/secrets/' || (($? == 1)); } |
    { grep -acvE "^(/registry/secrets/|--\$|k8s:enc:secretbox:v1:$1:)" || (($? == 1)); }) || return 1
  ((others == 0)) || { echo "etcd still has $others of them under another key." >&2 && false; }
}

try_to_rewrite() { { patch_all_secrets && all_secrets_are_under "$1"; } 2>"$RUN/rewrite.log"; }

change_secrets_key() {
  local stage keys key sealed
  read_secrets_keys
  if [[ $stage:$1 != @(start:prepare|reencrypt:prepare|prepare:rotate|rotate:reencrypt) ]] || ! list_is_loaded; then
    fail "The keys for Secrets have changed since this run read them. No Secret is lost." "Run \`pulumi up\` again."
  fi
  case $1 in
    prepare)
      doing "adding a new key for Secrets"
      keys+=("$(new_secrets_key)")
      ;;
    rotate)
      doing "making the new key the one that encrypts"
      keys=("${keys[-1]}" "${keys[@]:0:${#keys[@]}-1}")
      ;;
    reencrypt)
      doing "encrypting every Secret with the new key"
      await "every Secret to be written again" "$READY_SECONDS" try_to_rewrite "${keys[0]%%=*}" ||
        fail "Not every Secret could be written again, so the old key is kept:" "$(tail -n 4 "$RUN/rewrite.log" | cut -c 1-300)" \
          "Mend the cause, such as a webhook that turns the write away, and run \`pulumi up\` again."
      for key in "${keys[@]:1}"; do etcd_create "dropped-keys/${key%%=*}" <<<true; done
      keys=("${keys[0]}")
      ;;
  esac
  sealed=$(seal_secrets_keys "$1" "${keys[@]}")
  printf %s "$sealed" | etcd_ctl put /bramble/secrets-keys >/dev/null
}

restart_node() {
  local stage keys
  read_secrets_keys
  load_secrets_keys
  await "its API" "$READY_SECONDS" api_ready || fail "The API has not come back with the new keys for Secrets." \
    "See \`crictl ps --all\` and \`crictl logs\` on the host, and run \`pulumi up\` again."
}

drift_encryption_config() { [[ ! -e $LOADED_KEYS ]] || config_is_as_loaded || echo "$ENCRYPTION_CONFIG was changed"; }
