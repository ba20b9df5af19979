# shellcheck shell=bash
# A server's way to new tokens.
#
# k3s seals the cluster's keys in etcd with the server token, and exits if it is started with another. etcd and the
# servers' files cannot change at one stroke, and a stopped etcd does not say for sure which token it needs. So every server
# is told both tokens before etcd changes, and until it has finished, each start tries the next of them.

# The token of the latest start, if that was made during a change.
export TRIED_TOKEN=$RUN/tried-token

# wanted_token server|agent
wanted_token() { password_of "$(<"$BUNDLE/root$ETC/$1-token")"; }

# held_token server|agent: on a re-imaged card, only the data disk can tell.
held_token() {
  if [[ -s $ETC/$1-token ]]; then
    password_of "$(<"$ETC/$1-token")"
  elif [[ -s $DATA_DIR/server/token && -s $DATA_DIR/server/agent-token ]]; then
    cluster_token "$1"
  fi
}

expect_new_tokens() {
  local kind
  if [[ $ROLE == agent ]]; then
    # It may have been a server.
    is_staging || rm -f "$CHANGING_TOKENS" "$RETIRED_TOKENS" "$TRIED_TOKEN" "$SECRETS_KEY_RECORD"
  elif [[ $(folder_data "$DATA_DIR") == etcd ]]; then
    for kind in server agent; do expect_token "$kind" "$(held_token "$kind")" "$(wanted_token "$kind")"; done
  fi
}

etcd_database() { echo "$DATA_DIR/server/db/etcd/member/snap/db"; }

# likeliest_first FILE: copies the tokens on standard input, first those that have sealed that database or snapshot.
# etcd's key for the sealed data has the start of the token's hash. That is only a hint: the file may lag, or be compressed.
likeliest_first() {
  local token tokens
  tokens=$(distinct_lines)
  {
    while [[ $tokens == *$'\n'* ]] && IFS= read -r token; do
      if grep -qsaF "/bootstrap/$(printf %s "$(password_of "$token")" | digest | cut -c 1-12)" "$1"; then printf '%s\n' "$token"; fi
    done <<<"$tokens"
    printf '%s\n' "$tokens"
  } | distinct_lines
}

# For the launcher. Writes the token for this start to $TRIED_TOKEN.
try_next_token() {
  local index next=0 last
  local -a tokens
  mapfile -t tokens < <(known_tokens "$(wanted_token server)" | likeliest_first "$(etcd_database)")
  last=$(text_of "$TRIED_TOKEN")
  for index in "${!tokens[@]}"; do
    [[ ${tokens[index]} != "$last" ]] || next=$(((index + 1) % ${#tokens[@]}))
  done
  write_file "$TRIED_TOKEN" <<<"${tokens[next]}"
  # k3s writes its config's tokens to this file, and at the next start exits because the file is newer than etcd's copy.
  # It makes a missing one anew.
  rm -f "$DATA_DIR/server/cred/passwd"
}

runs_with_other_token() { [[ -e $TRIED_TOKEN && $(<"$TRIED_TOKEN") != "$(wanted_token server)" ]]; }

tokens_are_changing() { [[ $ROLE == server && -e $CHANGING_TOKENS ]] && is_activating; }

# ask_to_seal FROM: k3s takes the old token from its password file, not from the request. A request that fails halfway
# leaves the new token there, and a second one would then find nothing to move. So each request gets the file anew.
ask_to_seal() {
  local agent new
  agent=$(wanted_token agent) new=$(wanted_token server)
  write_lines "$DATA_DIR/server/cred/passwd" 600 "\"${agent//\"/\"\"}\",node,node,$PROGRAM:agent" "\"${1//\"/\"\"}\",server,server,$PROGRAM:server"
  new=${new//\\/\\\\} && new=${new//\"/\\\"} && new=${new//$'\t'/\\t}
  # `k3s token rotate` makes the same request, but takes the new token only as an argument, which any user could read.
  SHOW_ERRORS=true http_request --fail --max-time 60 --request PUT --cacert "$DATA_DIR/server/tls/server-ca.crt" \
    --header @<(credentials server "$TRIED_TOKEN") --data-binary @<(printf '{"newToken":"%s"}' "$new") \
    "$(supervisor_url 127.0.0.1)/v1-$PROGRAM/token" &>"$RUN/seal.log"
}

# k3s refuses while etcd holds the keys under two tokens, as a power cut may leave it. Naming the other one removes that.
try_to_seal() {
  local token
  while IFS= read -r token; do
    if ask_to_seal "$token"; then return; fi
  done < <(known_tokens "$(<"$TRIED_TOKEN")")
  return 1
}

# Has etcd keep both new tokens, sealed with the new server token. k3s saves all of this server's keys with them, so
# call it only just after a start, which has brought those up to date.
save_tokens() {
  local began
  began=$(($(date +%s) - 1))
  await "etcd to take the tokens" 60 try_to_seal || fail "$PROGRAM did not save the new tokens: $(<"$RUN/seal.log")" \
    "$(log_excerpt "$SERVER_UNIT" "$began")" "The servers start with either token meanwhile. Run \`pulumi up\` again."
}

has_api() {
  # shellcheck disable=SC2034  # for await_k3s
  missing="its API does not work"
  api_ready
}

# For a server that has just been started.
finish_token_change() {
  await_k3s "its API" has_api
  if runs_with_other_token; then
    doing "replacing the server token"
    # A restore has its snapshot already.
    [[ -e $STATE/stale-password ]] || take_snapshot before-rotation
    save_tokens
    # It lets in the old token, and only that, for as long as it runs.
    start_k3s
    await_k3s "its API" has_api
    not runs_with_other_token || fail "$PROGRAM did not start with the new server token." "Run \`pulumi up\` again."
  fi
  # Without that file, the server has joined afresh, or was not restarted because the edit was taken back.
  [[ ! -e $TRIED_TOKEN ]] || save_tokens
  sync -f "$DATA_DIR/server"
  retire_tokens "$(wanted_token server)" "$(wanted_token agent)"
  rm -f "$TRIED_TOKEN"
}
