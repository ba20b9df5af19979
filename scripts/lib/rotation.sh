# shellcheck shell=bash
# What a server remembers while its tokens change, and afterwards. docs/rotation.md has the whole story.

# Exists from the staging of a new token until this server has finished with it. Its lines are `server=` for each token
# that may seal the cluster's keys meanwhile, and `held-server=` or `held-agent=` for each that this server has had.
export CHANGING_TOKENS=$STATE/changing-tokens
# Lines of `server=` or `agent=`, for the tokens that were replaced.
export RETIRED_TOKENS=$STATE/retired-tokens
# ASKED and OLD_KEYS while the key for Secrets is being replaced, and then DONE.
export SECRETS_KEY_RECORD=$STATE/secrets-key

distinct_lines() { awk 'length && !seen[$0]++'; }

# add_lines FILE LINE...: adds those that the file lacks.
add_lines() {
  local known
  known=$(text_of "$1")
  write_output "$1" 600 distinct_lines <<<"$known"$'\n'"$(printf '%s\n' "${@:2}")"
  sync "${1%/*}"
}

# expect_token server|agent HELD WANTED: notes that this token is about to change, if it is.
expect_token() {
  [[ -n $2 && $2 != "$3" ]] || return 0
  add_lines "$CHANGING_TOKENS" "held-$1=$2"
  [[ $1 == agent ]] || add_lines "$CHANGING_TOKENS" "server=$2" "server=$3"
}

# known_tokens WANTED: prints that server token, and then each other one that may seal the keys, newest first.
known_tokens() { { printf '%s\n' "$1" && setting "$CHANGING_TOKENS" server | tac; } | distinct_lines; }

# Prints the server tokens that older snapshots may need, newest first.
earlier_tokens() { { text_of "$BUNDLE/earlier-tokens" && setting "$RETIRED_TOKENS" server; } | tac | distinct_lines; }

# Whether these steps may change the cluster's tokens. Neither a boot nor a roll-back may: its bundle can be older than
# the cluster's tokens, and would bring a leaked one back.
is_activating() { [[ -e $RUN/activating ]] && same_content "$BUNDLE/digest" "$STAGED/digest"; }

# retire_tokens SERVER_TOKEN AGENT_TOKEN: ends the change, with those two in force.
retire_tokens() {
  local token
  while IFS= read -r token; do
    [[ $token == "$1" ]] || add_lines "$RETIRED_TOKENS" "server=$token"
  done < <(setting "$CHANGING_TOKENS" held-server)
  while IFS= read -r token; do
    [[ $token == "$2" ]] || add_lines "$RETIRED_TOKENS" "agent=$token"
  done < <(setting "$CHANGING_TOKENS" held-agent)
  rm -f "$CHANGING_TOKENS"
}

# keep_earlier_tokens FILE: for an uninstall that leaves snapshots behind.
keep_earlier_tokens() {
  local tokens
  tokens=$(BUNDLE=$ACTIVE earlier_tokens)
  [[ -z $tokens ]] || write_file "$1" <<<"$tokens"
}

# Prints the tokens that no bundle has in force, to be masked.
other_tokens() {
  local file
  for file in "$CHANGING_TOKENS" "$RETIRED_TOKENS"; do
    if [[ -s $file ]]; then cut -d= -f2- "$file"; fi
  done
  text_of "$BUNDLE/earlier-tokens"
}

# Whoever has stolen a server knows its earlier tokens too, even one that was never in force.
retired_digests() {
  local token
  [[ -s $RETIRED_TOKENS || -s $ACTIVE/earlier-tokens ]] || return 0
  while IFS= read -r token; do
    printf %s "$token" | digest
  done < <(setting "$RETIRED_TOKENS" agent && BUNDLE=$ACTIVE earlier_tokens)
}

survey_rotation() {
  local value
  retired_digests | facts retiredTokens
  get_setting "$SECRETS_KEY_RECORD" DONE
  fact keyRotatedFor "$value"
  get_setting "$SECRETS_KEY_RECORD" ASKED
  fact keyRotatingFor "$value"
  flag secretsArePlain secrets_are_plain
}

drift_tokens() { [[ ! -e $CHANGING_TOKENS ]] || echo "a change of its tokens has not finished"; }

# Without the setting no run would finish it, and preview says so.
drift_secrets_key() {
  [[ -z ${SECRETS_KEY:-} || -z $(setting "$SECRETS_KEY_RECORD" ASKED) ]] || echo "the change of the key for Secrets has not finished"
}
