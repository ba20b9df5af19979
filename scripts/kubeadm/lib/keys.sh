# shellcheck shell=bash
# The keys that all servers share. etcd holds a copy, encrypted with the server token. So the keys survive the loss of
# any server, a snapshot and the token make a whole backup, and an etcd host cannot read them.

shared_keys() { printf '%s\n' {ca,front-proxy-ca}.{crt,key} sa.{key,pub}; }

wanted_token() { cat "$BUNDLE/root$ETC/server-token"; }

# cipher TOKEN [FLAG...]
cipher() { openssl enc -aes-256-cbc -pbkdf2 -iter 200000 -a -A -pass fd:3 "${@:2}" 3< <(printf '%s\n' "$1"); }

seal_new_keys() {
  local part folder=$RUN/new-keys
  rm -rf "$folder"
  install -d -m 700 "$folder"
  for part in ca front-proxy-ca; do
    kubeadm init phase certs "$part" --cert-dir "$folder" --kubernetes-version "$VERSION" >&2
  done
  kubeadm init phase certs sa --cert-dir "$folder" >&2
  shared_keys | tar -cz -C "$folder" -T - | cipher "$(wanted_token)" | etcd_create keys
  rm -r "$folder"
}

# Opens the sealed keys on standard input, into $RUN/keys.tar.gz. Sets `opener` to the token that did: today's, or one
# that the stack had before.
open_keys() {
  local sealed
  sealed=$(cat)
  install -m 600 /dev/null "$RUN/keys.tar.gz"
  while IFS= read -r opener; do
    # One wrong token in 256 passes the cipher's own check, and gives what is no archive.
    if cipher "$opener" -d <<<"$sealed" >"$RUN/keys.tar.gz" && gzip --test "$RUN/keys.tar.gz"; then return; fi 2>/dev/null
  done < <({ known_tokens "$(wanted_token)" && earlier_tokens; } | distinct_lines)
  fail "The cluster's keys do not open with this stack's token." \
    "A snapshot opens only with the token of the cluster that took it: check \`token\`."
}

# reseal NAME: seals that value in etcd with today's token. That is one write, and nothing that runs reads the value.
reseal() {
  local sealed opener
  sealed=$(etcd_get "$1")
  [[ -n $sealed ]] || return 0
  open_keys <<<"$sealed"
  if [[ $opener != "$(wanted_token)" ]]; then
    doing "sealing the cluster's keys with the new token"
    sealed=$(cipher "$(wanted_token)" <"$RUN/keys.tar.gz")
    printf %s "$sealed" | etcd_ctl put "/bramble/$1" >/dev/null
  fi
  rm "$RUN/keys.tar.gz"
}

# For after a change of the token, or the restore of an older snapshot.
reseal_keys() {
  is_activating && [[ -e $CHANGING_TOKENS || -s $BUNDLE/earlier-tokens ]] || return 0
  reseal keys
  reseal secrets-keys
  retire_tokens "$(wanted_token)" ''
}

# unseal_keys FOLDER, from standard input.
unseal_keys() {
  local opener
  install -d -m 700 "$1"
  open_keys
  # shellcheck disable=SC2046  # names without spaces
  tar -xzf "$RUN/keys.tar.gz" -C "$1" $(shared_keys)
  rm "$RUN/keys.tar.gz"
}

# The first server to get here makes the keys. The key for Secrets comes first, so a kill cannot leave the cluster without it.
ensure_shared_keys() {
  local sealed
  sealed=$(etcd_get keys)
  [[ -z $sealed ]] || return 0
  if encrypts_secrets; then make_first_secrets_key; fi
  seal_new_keys
}

# Every server, the first included, takes the copy that is in etcd.
install_shared_keys() {
  local sealed
  ensure_shared_keys
  sealed=$(etcd_get keys)
  unseal_keys "$KUBE/pki" <<<"$sealed"
}
