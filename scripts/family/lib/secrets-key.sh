# shellcheck shell=bash
# The keys with which k3s encrypts Secrets. components/plan/secrets-key.ts has the order of the stages.

# Exists from a stage until the next start. It has the time of the keys that the stage replaced, and says `placeholder` if
# they were that.
export KEYS_CHANGED=$STATE/secrets-key-changed

# A server that has the flag and no keys makes a key of its own, and at once writes Secrets that the others cannot read.
# So each gets this config first, in which nothing is encrypted yet. k3s's stages need a key to start from, and the first
# of them encrypts with that. The placeholder hides nothing, as nothing was hidden before, and the last stage drops it.
placeholder_config() {
  printf '{"kind":"EncryptionConfiguration","apiVersion":"apiserver.config.k8s.io/v1","resources":[{"resources":["secrets"],'
  printf '"providers":[{"identity":{}},{"aescbc":{"keys":[{"name":"placeholder","secret":"%s"}]}}]}]}' "$(head -c 32 /dev/zero | base64)"
}

# Call it before k3s starts, unless that founds. The files are older than any, so etcd's copy wins if there is one.
ensure_encryption_config() {
  local folder=$DATA_DIR/server/cred
  [[ $ROLE == server && ${SECRETS_ENCRYPTED:-} == true && ! -s $folder/encryption-config.json ]] || return 0
  install -d -m 700 "$folder"
  placeholder_config >"$folder/placeholder"
  printf 'start-%s' "$(placeholder_config | digest)" >"$folder/encryption-state.json"
  chmod 600 "$folder"/{placeholder,encryption-state.json}
  touch --date @0 "$folder"/{placeholder,encryption-state.json}
  sync -f "$folder"
  mv "$folder/placeholder" "$folder/encryption-config.json"
}

secrets_are_plain() {
  local config=$DATA_DIR/server/cred/encryption-config.json
  [[ -f $config ]] && placeholder_config | same_as "$config"
}

# cannot_read_secrets DATABASE: whether it has Secrets under a key of k3s's, while this server is told not to encrypt.
cannot_read_secrets() { [[ ${SECRETS_ENCRYPTED:-} == false ]] && grep -qaE 'k8s:enc:(aescbc:v1:aescbckey|secretbox:v1:secretboxkey)' "$1"; }

secrets_key_stamp() { cat "$DATA_DIR/server/cred/encryption-state.json"; }

secrets_key_names() { grep -oE '"name": ?"[^"]+"' "$DATA_DIR/server/cred/encryption-config.json" | cut -d'"' -f4; }

secrets_key_is_loaded() { [[ ! -e $KEYS_CHANGED ]]; }

# For the launcher. A stage writes its files before etcd, and k3s exits if they are newer than etcd's copy. With their
# earlier time, k3s takes etcd's copy instead. That has every key in use: no stage needs a key that an earlier one lacks.
# Before the first stage etcd may have no copy. The server then goes back to the placeholder, the only key in use so far.
yield_keys_to_datastore() {
  if [[ $(<"$KEYS_CHANGED") == placeholder ]]; then rm -f "$DATA_DIR/server/cred/encryption-config.json"; fi
  touch --no-create --reference "$KEYS_CHANGED" "$DATA_DIR"/server/cred/encryption-{config,state}.json
  sync -f "$DATA_DIR/server"
  rm "$KEYS_CHANGED"
}

# A cluster's first key is as new as any.
record_first_key() {
  [[ $(attempt_in "$DATA_DIR") == found && $(folder_data "$DATA_DIR") == none ]] || return 0
  rm -f "$SECRETS_KEY_RECORD"
  [[ -z ${SECRETS_KEY:-} ]] || write_lines "$SECRETS_KEY_RECORD" 600 "DONE=$SECRETS_KEY"
}

# Each server tells the cluster its stage some time after it has started, and k3s runs the next only once they agree.
servers_agree_on_keys() {
  local stamp
  stamp=$(secrets_key_stamp)
  said=$("$BINARY" secrets-encrypt status --data-dir "$DATA_DIR" --output json 2>&1) &&
    [[ ${said//[[:space:]]/} == *"\"stage\":\"${stamp%-*}\""*'"hashmatch":true'* ]]
}

# stage_is_saved STAGE: whether etcd has it. The last stage runs in the background, and its name grows when it ends.
stage_is_saved() {
  local stamp
  stamp=$(secrets_key_stamp)
  [[ $stamp == "$1"* && $(http_request --fail --cacert "$DATA_DIR/server/tls/server-ca.crt" \
    --header @<(credentials server "$DATA_DIR/server/token") "$(supervisor_url 127.0.0.1)/v1-$PROGRAM/server-bootstrap") == *"$(printf %s "$stamp" | base64 -w0)"* ]]
}

note_keys_before_stage() {
  if secrets_are_plain; then echo placeholder; fi >"$KEYS_CHANGED.new"
  touch --reference "$DATA_DIR/server/cred/encryption-config.json" "$KEYS_CHANGED.new"
  sync -f "$STATE"
  mv "$KEYS_CHANGED.new" "$KEYS_CHANGED"
  sync "$STATE"
}

change_secrets_key() {
  local said began
  began=$(($(date +%s) - 1))
  await "the servers to agree on their keys" 120 servers_agree_on_keys ||
    fail "$PROGRAM says that the servers do not agree on their keys for Secrets:" "$said" \
      "If it names a server that is gone, delete that Node with kubectl. Then run \`pulumi up\` again."
  note_keys_before_stage
  case $1 in
    prepare) doing "adding a new key for Secrets" ;;
    rotate) doing "making the new key the one that encrypts" ;;
    reencrypt) doing "encrypting every Secret with the new key" ;;
  esac
  said=$("$BINARY" secrets-encrypt "$1" --data-dir "$DATA_DIR" 2>&1) ||
    fail "\`$PROGRAM secrets-encrypt $1\` failed:" "$said" "$(log_excerpt "$SERVER_UNIT" "$began" | redact)" "No Secret is lost. Run \`pulumi up\` again."
  await "$PROGRAM to finish that" "$READY_SECONDS" stage_is_saved "$1" ||
    fail "\`$PROGRAM secrets-encrypt $1\` had not finished after timeouts.readySeconds ($READY_SECONDS). No Secret is lost." \
      "See \`kubectl get events\`, or raise that timeout if there are thousands of Secrets. Then run \`pulumi up\` again."
}

restart_node() {
  start_k3s
  await_k3s "the node to be Ready" has_api_and_is_ready
  sync -f "$DATA_DIR/server"
}

has_api_and_is_ready() {
  # shellcheck disable=SC2034  # for node_is
  local node
  node_has_reported "$RUN/started-with" && node_is Ready && has_api
}
